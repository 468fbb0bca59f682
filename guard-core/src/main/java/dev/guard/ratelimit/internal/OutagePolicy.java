package dev.guard.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.internal.support.Observer;
import dev.guard.internal.support.OverloadException;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides a call by each limit's policy while Redis gives no answer. */
final class OutagePolicy {
    private final @Nullable OnStoreFailure overall;
    private final MemoryBuckets local;
    private final Observer observer;

    OutagePolicy(@Nullable OnStoreFailure overall, MemoryBuckets local, Observer observer) {
        this.overall = overall;
        this.local = local;
        this.observer = observer;
    }

    /** Answers as {@link BucketStore#take} does, or throws the outage if a limit denies. Every limit denies a call that was dropped in an overload. */
    List<BucketResult> take(List<Charge> charges, boolean spend, GuardException outage) {
        boolean overload = OverloadException.isCauseOf(outage);
        for (Charge charge : charges) {
            if ((overload || policyOf(charge) == OnStoreFailure.DENY)
                    && !charge.limit().shadow()) {
                observer.decided(Limiter.FEATURE, charge.limit().name(), outage.code());
                throw outage;
            }
        }
        Iterator<BucketResult> counted = local.takeNow(
                        charges.stream().filter(this::isLocal).toList(), spend)
                .iterator();
        return charges.stream()
                .map(charge -> isLocal(charge) ? counted.next() : BucketResult.unchecked(charge))
                .toList();
    }

    private boolean isLocal(Charge charge) {
        return policyOf(charge) == OnStoreFailure.LOCAL;
    }

    private OnStoreFailure policyOf(Charge charge) {
        Limit limit = charge.limit();
        return limit.onStoreFailure().orElse(overall != null ? overall : defaultFor(limit));
    }

    /** A node that counts by itself starts from a full bucket, which would open a locked account or a spent quota. */
    private static OnStoreFailure defaultFor(Limit limit) {
        boolean mustHold = limit.failuresOnly()
                || limit.lockFor().isPresent()
                || limit.resetsEach().isPresent();
        return mustHold && !limit.shadow() ? OnStoreFailure.DENY : OnStoreFailure.LOCAL;
    }
}
