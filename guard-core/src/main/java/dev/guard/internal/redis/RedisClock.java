package dev.guard.internal.redis;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Converts this node's {@link System#nanoTime} to one server's clock, by the time in that server's latest reply. */
final class RedisClock {
    /**
     * Redis's clock minus this node's, in milliseconds. A reply's time is already past when it is read, so this errs low,
     * and a converted deadline is never later than the real one. Until the first reply, every deadline is long past.
     */
    private volatile long offset = Long.MIN_VALUE / 2;

    private volatile @Nullable Reading latest;

    /** Redis's clock showed {@code millis} at some moment after {@code sentAt}. */
    record Reading(long millis, long sentAt) {
        /** This errs high. Both clocks were rounded down to a millisecond. */
        long latestMillisAt(long nanoTime) {
            return millis + TimeUnit.NANOSECONDS.toMillis(nanoTime - sentAt) + 2;
        }
    }

    /** Null if there is none from the last second. An older one might hide that Redis's clock was set forward. */
    @Nullable
    Reading recentReading(long nanoTime) {
        Reading reading = latest;
        return reading != null && nanoTime - reading.sentAt() < TimeUnit.SECONDS.toNanos(1) ? reading : null;
    }

    /** For the reply to a command that was sent at {@code sentAt} or later. */
    void set(long redisMillis, long sentAt) {
        set(redisMillis);
        latest = new Reading(redisMillis, sentAt);
    }

    long millisAt(long nanoTime) {
        return TimeUnit.NANOSECONDS.toMillis(nanoTime) + offset;
    }

    void set(long redisMillis) {
        offset = redisMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime()) - 1;
    }
}
