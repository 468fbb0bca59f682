package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.duplicates.internal.Duplicates;
import dev.guard.duplicates.internal.Lease;
import dev.guard.internal.support.Futures;
import dev.guard.spring.internal.expression.Call;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One {@code @RejectDuplicates}, compiled.
 *
 * @param key gives the same text for two calls exactly if one is the other's duplicate
 * @param comparesArguments false if the annotation has a key of its own
 * @param message empty for Guard's own wording
 */
public record DuplicateRule(
        Duplicates.Rule rule, Function<Call, String> key, boolean comparesArguments, String message) {
    /** Admits a call, without blocking. The future fails with the refusal, and the caller must end the lease. */
    CompletableFuture<Lease> begin(Call call, Duplicates duplicates) {
        return Futures.onRefusal(Futures.start(() -> duplicates.begin(key.apply(call), rule)), refusal -> {
            throw worded(refusal);
        });
    }

    private GuardException worded(GuardException refusal) {
        return refusal.refusal() == Refusal.DUPLICATE_REQUEST && !message.isBlank()
                ? refusal.withUserMessage(message)
                : refusal;
    }
}
