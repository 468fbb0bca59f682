package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.internal.support.KeyText;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which buckets had too few tokens in Redis or were locked, so that a flood is refused without asking Redis again.
 *
 * <p>That is safe because other nodes' calls only take more tokens. Another node may also reset or refund the bucket,
 * so a refusal is remembered for a second at most. This class reads only durations from the node's clock, so the clock
 * may be set wrong.
 */
final class RecentRefusals {
    private static final long MAX_AGE_MICROS = Micros.PER_SECOND;
    private static final int MAX_PLAIN_KEY_LENGTH = 128;
    private static final int STRIPES = 256;

    private record LongKey(String digest) {}

    /** A refusal that is reused for the rest of its millisecond, so that a flood does not compute it each time. */
    private record CachedDecision(long atMillis, long cost, Decision decision) {}

    /** The bucket had this state at some moment between the two times, which are in microseconds. */
    private static final class Shortage {
        final Limit limit;
        final BucketState state;
        final Timers timers;
        final long sentAt;
        final long receivedAt;
        volatile @Nullable CachedDecision latest;

        Shortage(BucketResult result, long sentAt, long receivedAt) {
            this.limit = result.charge().limit();
            this.state = result.state();
            this.timers = result.timers();
            this.sentAt = sentAt;
            this.receivedAt = receivedAt;
        }

        /**
         * Assumes that the most time has passed since Redis read the bucket, so that no caller within the limit is
         * refused.
         */
        boolean refuses(long cost, long at) {
            RefillRate refill = RefillRate.of(limit);
            long wait = timers.microsToGain(state.shortfall(cost, refill), state, refill);
            return at >= receivedAt && at - sentAt < Math.min(wait, MAX_AGE_MICROS);
        }

        /**
         * Assumes that the least time has passed since Redis read the bucket, so that the advised wait is never too
         * short.
         */
        BucketResult read(Charge charge, long at) {
            RefillRate refill = RefillRate.of(limit);
            long passed = at - receivedAt;
            BucketState now = timers.refillsEvenly(refill) ? state.after(passed, refill) : state;
            return new BucketResult(charge, refill, now, timers.after(passed), null);
        }
    }

    private final Clock clock;
    /** Entries check their own age, which spares a flood the cache's bookkeeping for expiry. */
    private final Cache<Object, Shortage> shortages =
            Caffeine.newBuilder().maximumSize(20_000).executor(Runnable::run).build();
    /**
     * When this node last refunded or reset a key, for each group of keys with the same hash. A refusal that Redis was
     * asked for before that time may be out of date, and is not remembered.
     */
    private final AtomicLongArray refilledAt = new AtomicLongArray(STRIPES);

    private final long originNanos = System.nanoTime();

    RecentRefusals(Clock clock) {
        this.clock = clock;
    }

    /** When a call to Redis began: on the node's clock, and in nanoseconds since this object was made. */
    record RequestTime(long micros, long nanos) {}

    RequestTime requestTime() {
        return new RequestTime(Micros.now(clock), System.nanoTime() - originNanos);
    }

    void remember(BucketResult result, RequestTime requestTime) {
        String key = result.charge().key();
        Object id = idOf(key);
        shortages.put(id, new Shortage(result, requestTime.micros(), Micros.now(clock)));
        if (refilledAt.get(stripeOf(key)) >= requestTime.nanos()) {
            shortages.invalidate(id);
        }
    }

    /** The refusal, or null if the bucket is not known to be short. */
    @Nullable
    Decision find(String key, Limit limit, long cost) {
        Object id = idOf(key);
        Shortage shortage = shortages.getIfPresent(id);
        if (shortage == null) {
            return null;
        }
        boolean sameLimit = shortage.limit.equals(limit);
        CachedDecision cached = shortage.latest;
        if (sameLimit && cached != null && cached.atMillis() == clock.millis() && cached.cost() == cost) {
            return cached.decision();
        }
        long now = Micros.now(clock);
        if (!sameLimit || !shortage.refuses(cost, now)) {
            // This call goes to Redis and may take tokens. The remembered state would then give too short a wait.
            shortages.asMap().remove(id, shortage);
            return null;
        }
        Decision decision = Decision.of(List.of(shortage.read(Charge.of(key, limit, cost), now)));
        // A decision holds its key, and a long one must not stay in memory.
        if (id instanceof String && shortage.refuses(cost, now + Micros.PER_MILLI)) {
            shortage.latest = new CachedDecision(now / Micros.PER_MILLI, cost, decision);
        }
        return decision;
    }

    /** Called once a bucket has been refunded or reset. */
    void forget(String key) {
        refilledAt.accumulateAndGet(stripeOf(key), System.nanoTime() - originNanos, Math::max);
        shortages.invalidate(idOf(key));
    }

    void clear() {
        shortages.invalidateAll();
    }

    /** What stands for a key in a cache, so that a long key does not stay in memory. */
    static Object idOf(String key) {
        return key.length() <= MAX_PLAIN_KEY_LENGTH ? key : new LongKey(KeyText.tail(key));
    }

    private static int stripeOf(String key) {
        return key.hashCode() & (STRIPES - 1);
    }
}
