package dev.guard.duplicates.internal;

import com.github.benmanes.caffeine.cache.Cache;
import dev.guard.internal.support.ExpiringCaches;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Leases in this node's memory. A running call's lease never lapses here, because it cannot outlive its node. Of the calls
 * that have ended, the least used are forgotten when there are too many.
 */
final class MemoryLeases implements LeaseStore {
    private record Ended(String owner, long until, Duration keep) {}

    private final Clock clock;
    private final Map<String, String> running = new HashMap<>();
    private final Cache<String, Ended> ended;

    MemoryLeases(Clock clock, long maxEnded) {
        this.clock = clock;
        this.ended = ExpiringCaches.of(clock, maxEnded, Ended::keep);
    }

    @Override
    public CompletableFuture<Boolean> hold(String key, String owner) {
        return CompletableFuture.completedFuture(holdNow(key, owner));
    }

    synchronized boolean holdNow(String key, String owner) {
        boolean free = isFreeFor(key, owner);
        if (free) {
            running.put(key, owner);
        }
        return free;
    }

    /** Notes a lease that Redis has granted, whatever this node knew of the key. */
    synchronized void copy(String key, String owner) {
        ended.invalidate(key);
        running.put(key, owner);
    }

    @Override
    public CompletableFuture<?> end(String key, String owner, Duration keep) {
        endNow(key, owner, keep);
        return CompletableFuture.completedFuture(null);
    }

    synchronized void endNow(String key, String owner, Duration keep) {
        if (isFreeFor(key, owner)) {
            running.remove(key);
            if (keep.isZero()) {
                ended.invalidate(key);
            } else {
                ended.put(key, new Ended(owner, clock.millis() + keep.toMillis(), keep));
            }
        }
    }

    private boolean isFreeFor(String key, String owner) {
        Ended last = ended.getIfPresent(key);
        return running.getOrDefault(key, owner).equals(owner)
                && (last == null || last.owner().equals(owner) || last.until() <= clock.millis());
    }

    synchronized void clear() {
        running.clear();
        ended.invalidateAll();
    }
}
