package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Cache;
import dev.guard.internal.support.ExpiringCaches;
import dev.guard.internal.support.KeyText;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.internal.BucketState.Stored;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Buckets in this node's memory. When there are too many, the least used are forgotten, which makes them full. A caller
 * who keeps calling is used often, so a flood of new keys does not refill that caller's bucket.
 */
final class MemoryBuckets implements BucketStore {
    private final Clock clock;
    private final Cache<String, Stored> buckets;
    private final MemoryLocks locks;
    private final MemoryCounts counts;

    MemoryBuckets(Clock clock, long maxBuckets, ZoneId zone) {
        this.clock = clock;
        this.buckets =
                ExpiringCaches.of(clock, maxBuckets, bucket -> Duration.of(bucket.microsToFill(), ChronoUnit.MICROS));
        this.locks = new MemoryLocks(clock, maxBuckets);
        this.counts = new MemoryCounts(clock, maxBuckets, zone);
    }

    @Override
    public CompletableFuture<List<BucketResult>> take(List<Charge> charges, boolean spend) {
        return CompletableFuture.completedFuture(takeNow(charges, spend));
    }

    @Override
    public List<BucketResult> takeAtOnce(List<Charge> charges) {
        return takeNow(charges, true);
    }

    List<BucketResult> takeNow(List<Charge> charges, boolean spend) {
        return take(charges, idsOf(charges), spend);
    }

    private synchronized List<BucketResult> take(List<Charge> charges, List<String> ids, boolean spend) {
        long now = Micros.now(clock);
        List<BucketResult> results = new ArrayList<>(charges.size());
        boolean admitted = spend;
        for (int i = 0; i < charges.size(); i++) {
            RefillRate refill = RefillRate.of(charges.get(i).limit());
            results.add(new BucketResult(
                    charges.get(i), refill, load(ids.get(i), refill, now), timersOf(ids.get(i), refill, now), null));
            admitted &= !results.get(i).refuses();
        }
        for (int i = 0; admitted && i < charges.size(); i++) {
            BucketResult before = results.get(i);
            if (!before.exceeded()) {
                BucketState after = before.state().take(before.charge().cost());
                save(ids.get(i), after, before.refill(), now);
                Timers timers = before.timers();
                if (before.refill().lockMicros > 0 && after.used() == before.refill().capacity) {
                    timers = timers.withLock(before.refill().lockMicros);
                    locks.lock(ids.get(i), timers.lockLeft(), now);
                }
                results.set(i, new BucketResult(before.charge(), before.refill(), after, timers, this));
            }
        }
        return results;
    }

    private Timers timersOf(String id, RefillRate refill, long now) {
        if (refill.lockMicros == 0 && refill.calendar == null) {
            return Timers.NONE;
        }
        long periodLeft = refill.calendar == null
                ? 0
                : counts.spanAt(now, refill.calendar).end() - now;
        return new Timers(now, locks.left(id, refill.lockMicros, now), periodLeft);
    }

    @Override
    public CompletableFuture<?> giveBack(List<Refund> refunds) {
        giveBackNow(refunds);
        return CompletableFuture.completedFuture(null);
    }

    void giveBackNow(List<Refund> refunds) {
        List<String> ids = idsOf(refunds.stream().map(Refund::charge).toList());
        synchronized (this) {
            long now = Micros.now(clock);
            for (int i = 0; i < refunds.size(); i++) {
                giveBack(ids.get(i), refunds.get(i), now);
            }
        }
    }

    private void giveBack(String id, Refund refund, long now) {
        RefillRate refill = RefillRate.of(refund.charge().limit());
        boolean periodHasEnded = refund.kind() == Refund.Kind.UNDO
                && refill.calendar != null
                && refund.takenAt() < counts.spanAt(now, refill.calendar).start();
        if (refund.kind() == Refund.Kind.FILL) {
            save(id, BucketState.FULL, refill, now);
        } else if (!periodHasEnded) {
            save(id, load(id, refill, now).giveBack(refund.charge().cost()), refill, now);
        }
        if (refund.kind() != Refund.Kind.GIVE && refill.lockMicros > 0) {
            locks.lift(id);
        }
    }

    @Override
    public CompletableFuture<?> reset(String key) {
        resetNow(key);
        return CompletableFuture.completedFuture(null);
    }

    synchronized void resetNow(String key) {
        String id = KeyText.tail(key);
        buckets.invalidate(id);
        locks.lift(id);
        counts.forget(id);
    }

    synchronized void clear() {
        buckets.invalidateAll();
        locks.clear();
        counts.clear();
    }

    /** Called outside the lock, because a long key takes time to digest. */
    private static List<String> idsOf(List<Charge> charges) {
        List<String> ids = new ArrayList<>(charges.size());
        charges.forEach(charge -> ids.add(KeyText.tail(charge.key())));
        return ids;
    }

    private BucketState load(String id, RefillRate refill, long now) {
        if (refill.calendar != null) {
            return new BucketState(Math.min(counts.used(id, refill.calendar, now), refill.capacity), 0);
        }
        Stored stored = buckets.getIfPresent(id);
        if (stored == null) {
            return BucketState.FULL;
        }
        BucketState state = stored.at(now, refill);
        if (stored.since() > now) {
            // The clock stepped back. The refill must start from the new time or it would stall.
            save(id, state, refill, now);
        }
        return state;
    }

    private void save(String id, BucketState state, RefillRate refill, long now) {
        if (refill.calendar != null) {
            counts.save(id, state.used(), refill.calendar, now);
        } else if (state.used() == 0) {
            buckets.invalidate(id);
        } else {
            buckets.put(id, state.stored(now, refill));
        }
    }
}
