package dev.guard.duplicates.internal;

import dev.guard.GuardException;
import dev.guard.internal.support.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The right of one call to run. Only the first ending counts. No method blocks, and no future fails. */
public final class Lease {
    /** How long a result may take to end after its method has returned. */
    private static final Duration MAX_WAIT_FOR_RESULT = Duration.ofMinutes(10);

    private static final Logger log = LoggerFactory.getLogger(Lease.class);

    private final Duplicates node;
    private final Duplicates.Rule rule;
    private final String key;
    private final String owner;

    private CompletableFuture<?> renewal = CompletableFuture.completedFuture(null);
    private @Nullable CompletableFuture<?> ending;
    private volatile long giveUpAt = Long.MAX_VALUE;
    private volatile long windowEnd;
    private volatile boolean lost;

    Lease(Duplicates node, Duplicates.Rule rule, String key, String owner) {
        this.node = node;
        this.rule = rule;
        this.key = key;
        this.owner = owner;
    }

    /** The call has succeeded or is in doubt, so its duplicates are refused for a while longer. */
    public CompletableFuture<?> keep() {
        return end(rule.within());
    }

    /** The call has failed, so it may be repeated at once. */
    public CompletableFuture<?> release() {
        return end(Duration.ZERO);
    }

    /** The method has returned. If its result never ends, as when nobody runs it, the lease must not be renewed for ever. */
    public void awaitResult() {
        giveUpAt = node.clock.millis() + MAX_WAIT_FOR_RESULT.toMillis();
    }

    /** The end waits for a renewal that is on its way, which could otherwise overtake it and take the key again. */
    private synchronized CompletableFuture<?> end(Duration keep) {
        if (ending == null) {
            node.forget(this);
            node.local.endNow(key, owner, keep);
            ending = node.store == node.local
                    ? renewal
                    : renewal.thenCompose(done -> node.store.end(key, owner, keep))
                            .handle((done, failure) -> {
                                if (logged(failure) && !keep.isZero()) {
                                    windowEnd = node.clock.millis() + keep.toMillis();
                                    node.tellLater(this);
                                }
                                return true;
                            });
        }
        return ending;
    }

    /** Redis did not hear of the success, and would let the lease lapse. This tries to store what is left of the window. */
    synchronized void storeWindow() {
        long left = windowEnd - node.clock.millis();
        if (left <= 0) {
            node.forget(this);
        } else if (renewal.isDone()) {
            renewal = Futures.start(() -> node.store.end(key, owner, Duration.ofMillis(left)))
                    .thenRun(() -> node.forget(this));
        }
    }

    /** It also takes the key again if Redis has lost it, or was down when the call began. */
    synchronized void renew() {
        if (node.clock.millis() >= giveUpAt) {
            var unused = keep();
        } else if (ending == null && renewal.isDone()) {
            renewal = Futures.start(() -> node.store.hold(key, owner)).handle((held, failure) -> {
                if (Boolean.FALSE.equals(held) && !lost) {
                    lost = true;
                    log.warn(
                            "A duplicate of a running call of {} was admitted, because Redis did not have its lease.",
                            rule.name());
                }
                return logged(failure);
            });
        }
    }

    /** An outage has its own report. */
    private boolean logged(@Nullable Throwable failure) {
        if (failure != null && !(Futures.causeOf(failure) instanceof GuardException)) {
            log.error("The lease of a call of {} could not be changed, so it will lapse", rule.name(), failure);
        }
        return failure != null;
    }
}
