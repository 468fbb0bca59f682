package dev.guard.ratelimit.internal;

import dev.guard.internal.support.Futures;
import dev.guard.ratelimit.Charge;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Where buckets live. Each call is atomic, and its charges have different keys and one {@link #groupOf group}. */
interface BucketStore {
    /**
     * Reads each bucket, in order. If {@code spend} is true and every limit outside shadow mode can pay, first takes
     * the cost from each bucket that has it.
     */
    CompletableFuture<List<BucketResult>> take(List<Charge> charges, boolean spend);

    /** What {@link #take} would give when spending, if that needs no call to Redis. Otherwise null, with nothing taken. */
    default @Nullable List<BucketResult> takeAtOnce(List<Charge> charges) {
        return null;
    }

    CompletableFuture<?> giveBack(List<Refund> refunds);

    /** As {@link #giveBack}, but an outage is no failure: the tokens stay spent. It gives whether they went back. */
    default CompletableFuture<Boolean> tryToGiveBack(List<Refund> refunds) {
        return Futures.onRefusal(giveBack(refunds).thenApply(done -> true), outage -> {
            LoggerFactory.getLogger(Limiter.class).debug("Redis is down, so {} stays spent", refunds);
            return false;
        });
    }

    CompletableFuture<?> reset(String key);

    /** Buckets of one group can share a call. */
    default Object groupOf(String key) {
        return 0;
    }
}
