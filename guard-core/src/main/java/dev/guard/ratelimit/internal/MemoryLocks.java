package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Cache;
import dev.guard.internal.support.ExpiringCaches;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** The locks of {@link MemoryBuckets}, which makes each call atomic. Times are microseconds, as in {@code locks.lua}. */
final class MemoryLocks {
    private record Lock(long until, long length) {}

    private final Cache<String, Lock> locks;

    MemoryLocks(Clock clock, long maxLocks) {
        this.locks = ExpiringCaches.of(clock, maxLocks, lock -> Duration.of(lock.length(), ChronoUnit.MICROS));
    }

    /** Never more than the limit's whole lock, even after the limit has changed or the clock has stepped back. */
    long left(String id, long wholeLock, long now) {
        Lock lock = wholeLock == 0 ? null : locks.getIfPresent(id);
        long left = lock == null ? 0 : lock.until() - now;
        if (left > wholeLock) {
            lock(id, wholeLock, now);
            return wholeLock;
        }
        return Math.max(0, left);
    }

    void lock(String id, long length, long now) {
        locks.put(id, new Lock(now + length, length));
    }

    void lift(String id) {
        locks.invalidate(id);
    }

    void clear() {
        locks.invalidateAll();
    }
}
