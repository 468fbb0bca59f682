package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.Limit;
import dev.guard.spring.ratelimit.LimitResolver;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** Asks the application's {@link LimitResolver}, if it has one, and fills in what the answer leaves out. */
public final class ResolvedLimits {
    private final Supplier<LimitResolver> resolver;

    public ResolvedLimits(ObjectProvider<LimitResolver> resolver) {
        this.resolver =
                SingletonSupplier.of(() -> resolver.getIfAvailable(() -> (name, key, configured) -> configured));
    }

    /** The limit for the bucket with this key, which is empty for a limit that has none. */
    @SuppressWarnings("ReferenceEquality") // only a short cut for the resolver that changes nothing
    Limit limitFor(String key, Limit configured) {
        Limit resolved = resolver.get().resolve(configured.name(), key, configured);
        if (resolved == configured) {
            return configured;
        }
        Objects.requireNonNull(resolved, () -> "The LimitResolver returned null for " + configured.name());
        boolean successesOnly = !configured.failuresOnly() && (resolved.successesOnly() || configured.successesOnly());
        Limit kept = resolved.name(configured.name())
                .shadow(resolved.shadow() || configured.shadow())
                .prefetch(false)
                .successesOnly(false)
                .resetOnSuccess(!successesOnly && (resolved.resetOnSuccess() || configured.resetOnSuccess()))
                .failuresOnly(!successesOnly && (resolved.failuresOnly() || configured.failuresOnly()))
                .successesOnly(successesOnly)
                .ignoring(
                        resolved.ignoredExceptions().isEmpty()
                                ? configured.ignoredExceptions()
                                : resolved.ignoredExceptions());
        kept = resolved.lockFor().or(configured::lockFor).map(kept::lockFor).orElse(kept);
        boolean mayPrefetch = kept.lockFor().isEmpty() && kept.resetsEach().isEmpty() && !kept.resetOnSuccess();
        Limit named = kept.prefetch(mayPrefetch && (resolved.prefetch() || configured.prefetch()));
        return resolved.onStoreFailure()
                .or(configured::onStoreFailure)
                .map(named::onStoreFailure)
                .orElse(named);
    }
}
