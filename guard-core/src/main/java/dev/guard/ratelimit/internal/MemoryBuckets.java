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
import org.jspecify.annotations.Nullable;

/**
 * Buckets in this node's memory. When there are too many, the least used are forgotten, which makes them full. A caller
 * who keeps calling is used often, so a flood of new keys does not refill that caller's bucket.
 */
final class MemoryBuckets implements BucketStore {
    private record Remembered(Failures failures, long lifetime) {}

    private final Clock clock;
    private final Cache<String, Stored> buckets;
    private final Cache<String, Remembered> failures;
    private final MemoryLocks locks;
    private final MemoryCounts counts;

    MemoryBuckets(Clock clock, long maxBuckets, ZoneId zone) {
        this.clock = clock;
        this.buckets =
                ExpiringCaches.of(clock, maxBuckets, bucket -> Duration.of(bucket.microsToFill(), ChronoUnit.MICROS));
        this.failures = ExpiringCaches.of(clock, maxBuckets, kept -> Duration.of(kept.lifetime(), ChronoUnit.MICROS));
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
            results.add(read(ids.get(i), charges.get(i), now, null));
            admitted &= !results.get(i).refuses();
        }
        for (int i = 0; admitted && i < charges.size(); i++) {
            if (!results.get(i).exceeded()) {
                results.set(i, spend(ids.get(i), results.get(i), now));
            }
        }
        return results;
    }

    private BucketResult read(String id, Charge charge, long now, @Nullable BucketStore takenFrom) {
        RefillRate refill = RefillRate.of(charge.limit());
        BucketState state = load(id, refill, now);
        if (refill.lockMicros == 0 && refill.calendar == null) {
            return new BucketResult(charge, refill, state, takenFrom);
        }
        Failures earlier = failuresOf(id, refill);
        long periodLeft = earlier.rememberedFor(now, refill);
        if (periodLeft > 0) {
            state = new BucketState(Math.max(state.used(), Math.min(earlier.used(), refill.capacity)), 0);
        } else if (refill.calendar != null) {
            periodLeft = counts.spanAt(now, refill.calendar).end() - now;
        }
        Timers timers = new Timers(now, locks.left(id, refill.lockMicros, now), periodLeft);
        return new BucketResult(charge, refill, state, timers, takenFrom);
    }

    private BucketResult spend(String id, BucketResult before, long now) {
        Charge charge = before.charge();
        RefillRate refill = before.refill();
        BucketState after = before.state().take(charge.cost());
        if (refill.lockMicros == 0) {
            save(id, after, refill, now);
            return new BucketResult(charge, refill, after, before.timers(), this);
        }
        BucketState bucket = load(id, refill, now).take(charge.cost());
        Failures latest = failuresOf(id, refill).add(after.used(), now, refill);
        if (after.used() == refill.capacity) {
            latest = latest.locked(refill.capacity - bucket.used());
            bucket = bucket.take(latest.takenByLock());
            locks.lock(id, refill.lockMicros, now);
        }
        save(id, bucket, refill, now);
        save(id, latest, refill);
        return read(id, charge, now, this);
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
        long cost = refund.charge().cost();
        Failures before = failuresOf(id, refill);
        if (refund.kind() == Refund.Kind.FILL) {
            save(id, BucketState.FULL, refill, now);
            failures.invalidate(id);
        } else if (refund.kind() == Refund.Kind.GIVE) {
            save(id, load(id, refill, now).giveBack(cost), refill, now);
            save(id, before.giveBack(cost), refill);
        } else if (!periodHasEnded) {
            save(id, load(id, refill, now).giveBack(cost + before.takenByLock()), refill, now);
            save(id, before.undo(cost, refund.takenAt()), refill);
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
        failures.invalidate(id);
        locks.lift(id);
        counts.forget(id);
    }

    synchronized void clear() {
        buckets.invalidateAll();
        failures.invalidateAll();
        locks.clear();
        counts.clear();
    }

    /** Called outside the lock, because a long key takes time to digest. */
    private static List<String> idsOf(List<Charge> charges) {
        List<String> ids = new ArrayList<>(charges.size());
        charges.forEach(charge -> ids.add(KeyText.tail(charge.key())));
        return ids;
    }

    private Failures failuresOf(String id, RefillRate refill) {
        Remembered kept = refill.remembersFailures ? failures.getIfPresent(id) : null;
        return kept == null ? Failures.NONE : kept.failures();
    }

    private void save(String id, Failures latest, RefillRate refill) {
        if (refill.remembersFailures && latest.used() > 0) {
            failures.put(id, new Remembered(latest, refill.fillMicros));
        } else if (refill.remembersFailures) {
            failures.invalidate(id);
        }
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
