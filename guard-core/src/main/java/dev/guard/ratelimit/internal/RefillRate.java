package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Limit;
import java.math.BigInteger;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A limit ready for arithmetic: {@code rate} tokens in {@code period} microseconds, in lowest terms. */
final class RefillRate {
    private static final LoadingCache<Limit, RefillRate> known =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build(RefillRate::new);

    final long capacity;
    final long rate;
    final long period;
    /** The largest {@link Block}: an eighth of the capacity or 50 ms of refill, whichever is less. */
    final long maxBlock;
    /** Zero for a limit that never locks. */
    final long lockMicros;
    /** Null unless the limit goes by the calendar. Its rate and period then mean nothing. */
    final @Nullable CalendarPeriod calendar;
    /** How long an empty bucket takes to fill. */
    final long fillMicros;
    /** Whether the limit has {@link Failures}. A calendar quota forgets nothing within its period anyway. */
    final boolean remembersFailures;

    private final String numbers;
    private final String takeOne;

    private RefillRate(Limit limit) {
        long micros = limit.period().toNanos() / 1000;
        long common =
                BigInteger.valueOf(limit.rate()).gcd(BigInteger.valueOf(micros)).longValueExact();
        this.capacity = limit.capacity();
        this.rate = limit.rate() / common;
        this.period = micros / common;
        this.maxBlock = BigInteger.valueOf(rate)
                .multiply(BigInteger.valueOf(50 * Micros.PER_MILLI))
                .divide(BigInteger.valueOf(period))
                .min(BigInteger.valueOf(capacity / 8))
                .longValueExact();
        this.lockMicros = limit.lockFor().orElse(Duration.ZERO).toMillis() * Micros.PER_MILLI;
        this.calendar = limit.resetsEach().orElse(null);
        this.fillMicros = BucketState.FULL.microsToGain(capacity, this);
        this.remembersFailures = limit.failuresOnly() && lockMicros > 0 && calendar == null;
        this.numbers = capacity + " " + rate + " " + period;
        this.takeOne = "t 1 " + numbers;
    }

    static RefillRate of(Limit limit) {
        return known.get(limit);
    }

    /** An argument of {@code buckets.lua}. */
    String argument(char action, long cost) {
        return (action == 't' && cost == 1) ? takeOne : action + " " + cost + " " + numbers;
    }
}
