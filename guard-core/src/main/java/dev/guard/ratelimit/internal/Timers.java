package dev.guard.ratelimit.internal;

import dev.guard.ratelimit.Limit;

/**
 * What a timed limit adds to a {@link BucketState}. A limit is timed if it has a lock, goes by the calendar, or counts
 * failures with no prefetch. All three values are microseconds.
 *
 * @param readAt when the store read the bucket, on the store's clock
 * @param lockLeft zero if the bucket is not locked
 * @param periodLeft until the calendar period ends, or remembered {@link Failures} are forgotten; zero for a bucket that is
 *     refilling evenly
 */
record Timers(long readAt, long lockLeft, long periodLeft) {
    static final Timers NONE = new Timers(0, 0, 0);

    static boolean areNeededBy(Limit limit) {
        return limit.getLockForMillis() != null
                || limit.getResetsEach() != null
                || (limit.failuresOnly() && !limit.prefetch());
    }

    boolean refillsEvenly(RefillRate refill) {
        return refill.calendar == null && periodLeft == 0;
    }

    Timers unlocked() {
        return new Timers(readAt, 0, periodLeft);
    }

    /** How long until the bucket is unlocked and has gained this many tokens. */
    long microsToGain(long tokens, BucketState state, RefillRate refill) {
        long refilling = refillsEvenly(refill) ? state.microsToGain(tokens, refill) : tokens > 0 ? periodLeft : 0;
        return Math.max(lockLeft, refilling);
    }

    Timers after(long micros) {
        return new Timers(readAt + micros, Math.max(0, lockLeft - micros), Math.max(0, periodLeft - micros));
    }
}
