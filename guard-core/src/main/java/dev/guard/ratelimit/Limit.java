package dev.guard.ratelimit;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bucket's size and how fast it refills. Instances are immutable. */
public final class Limit {
    /** The largest capacity and rate. Up to here Lua's numbers keep every fraction of a token. */
    public static final long MOST_TOKENS = 1_000_000_000_000_000L;

    private static final Duration SHORTEST_PERIOD = Duration.ofMillis(1);
    private static final Duration LONGEST_PERIOD = Duration.ofDays(366);

    private final long capacity;
    private final long rate;
    private final transient Duration period;
    private final long periodMillis;
    private final String name;
    private final boolean shadow;
    private final boolean prefetch;
    private final @Nullable OnStoreFailure onStoreFailure;
    private final @Nullable CalendarPeriod resetsEach;
    private final @Nullable Long lockForMillis;
    private final boolean resetOnSuccess;
    private final boolean failuresOnly;
    private final boolean successesOnly;
    private final transient Counted counted;

    /** Which calls keep their tokens spent, as it was set. */
    private record Counted(boolean failuresOnly, boolean successesOnly, List<Class<? extends Throwable>> ignoring) {
        static final Counted ALL = new Counted(false, false, List.of());
    }

    private Limit(
            long capacity,
            long rate,
            Duration period,
            String name,
            boolean shadow,
            boolean prefetch,
            @Nullable OnStoreFailure onStoreFailure,
            @Nullable CalendarPeriod resetsEach,
            @Nullable Long lockForMillis,
            boolean resetOnSuccess,
            Counted counted) {
        if (counted.successesOnly() && (counted.failuresOnly() || resetOnSuccess)) {
            throw new IllegalArgumentException("successesOnly does not go with "
                    + (resetOnSuccess ? "resetOnSuccess" : "failuresOnly") + ", since no call would be counted");
        }
        if (prefetch && (resetsEach != null || lockForMillis != null || resetOnSuccess)) {
            String other = resetsEach != null ? "resetsEach" : lockForMillis != null ? "lockFor" : "resetOnSuccess";
            throw new IllegalArgumentException(
                    "prefetch does not go with " + other + ", which needs every call counted in Redis");
        }
        this.capacity = capacity;
        this.rate = rate;
        this.period = period;
        this.periodMillis = period.toMillis();
        this.name = name;
        this.shadow = shadow;
        this.prefetch = prefetch;
        this.onStoreFailure = onStoreFailure;
        this.resetsEach = resetsEach;
        this.lockForMillis = lockForMillis;
        this.resetOnSuccess = resetOnSuccess;
        this.failuresOnly = counted.failuresOnly() || resetOnSuccess;
        this.successesOnly = counted.successesOnly();
        this.counted = counted;
    }

    /**
     * A bucket of {@code capacity} tokens that gains {@code rate} tokens over each {@code period}, evenly.
     *
     * @param capacity 1 to {@link #MOST_TOKENS}
     * @param rate 1 to {@link #MOST_TOKENS}
     * @param period 1 ms to 366 days, in whole microseconds
     * @throws IllegalArgumentException for a value outside its range
     */
    public static Limit of(long capacity, long rate, Duration period) {
        checkTokens("capacity", capacity);
        checkTokens("rate", rate);
        if (period.compareTo(SHORTEST_PERIOD) < 0
                || period.compareTo(LONGEST_PERIOD) > 0
                || period.toNanos() % 1000 != 0) {
            throw new IllegalArgumentException(
                    "period must be from 1 ms to 366 days, in whole microseconds, but is " + period);
        }
        return new Limit(capacity, rate, period, "default", false, false, null, null, null, false, Counted.ALL);
    }

    /**
     * A quota that admits exactly {@code capacity} tokens in each period of the calendar, such as five text messages a
     * day. Nothing refills within a period. Its {@link #rate} is the capacity, and its {@link #period} is the period's
     * usual length, with 30 days for a month.
     *
     * @param capacity 1 to {@link #MOST_TOKENS}
     * @throws IllegalArgumentException for a capacity outside that range
     * @since 0.2.0
     */
    public static Limit resetsEach(long capacity, CalendarPeriod period) {
        checkTokens("capacity", capacity);
        Duration usualLength = switch (period) {
            case HOUR -> Duration.ofHours(1);
            case DAY -> Duration.ofDays(1);
            case WEEK -> Duration.ofDays(7);
            case MONTH -> Duration.ofDays(30);
        };
        return new Limit(
                capacity, capacity, usualLength, "default", false, false, null, period, null, false, Counted.ALL);
    }

    /**
     * The period of a calendar quota; empty for a bucket that refills evenly.
     *
     * @since 0.2.0
     */
    public Optional<CalendarPeriod> resetsEach() {
        return Optional.ofNullable(resetsEach);
    }

    private Limit with(
            String name,
            boolean shadow,
            boolean prefetch,
            @Nullable OnStoreFailure policy,
            @Nullable Long lockForMillis,
            boolean reset) {
        return new Limit(
                capacity, rate, period, name, shadow, prefetch, policy, resetsEach, lockForMillis, reset, counted);
    }

    private Limit with(Counted counted) {
        return new Limit(
                capacity,
                rate,
                period,
                name,
                shadow,
                prefetch,
                onStoreFailure,
                resetsEach,
                lockForMillis,
                resetOnSuccess,
                counted);
    }

    private static void checkTokens(String what, long tokens) {
        if (tokens < 1 || tokens > MOST_TOKENS) {
            throw new IllegalArgumentException(what + " must be from 1 to 10^15, but is " + tokens);
        }
    }

    /** A copy with a name for metrics and refusals. The name has no part in choosing the bucket. */
    public Limit name(String name) {
        return with(
                Objects.requireNonNull(name, "name"), shadow, prefetch, onStoreFailure, lockForMillis, resetOnSuccess);
    }

    /** The name; {@code default} where none was given. */
    public String name() {
        return name;
    }

    /** A copy that, if {@code shadow} is true, counts and reports but never refuses. */
    public Limit shadow(boolean shadow) {
        return with(name, shadow, prefetch, onStoreFailure, lockForMillis, resetOnSuccess);
    }

    /** Whether this limit only counts and reports. */
    public boolean shadow() {
        return shadow;
    }

    /**
     * A copy for a hot key. If {@code prefetch} is true, a node draws tokens from Redis in small blocks, and answers most
     * calls from memory. The nodes together still never admit more than the limit. But each node may leave unused an
     * eighth of the capacity or 50 ms of refill, whichever is less. If that is under one token, nothing changes.
     *
     * @throws IllegalArgumentException if this limit has {@code resetsEach}, {@code lockFor} or {@code resetOnSuccess}
     * @since 0.2.0
     */
    public Limit prefetch(boolean prefetch) {
        return with(name, shadow, prefetch, onStoreFailure, lockForMillis, resetOnSuccess);
    }

    /**
     * Whether nodes draw this limit's tokens in blocks.
     *
     * @since 0.2.0
     */
    public boolean prefetch() {
        return prefetch;
    }

    /**
     * A copy in which the call that takes the last token locks the bucket. A locked bucket refuses every call. It goes on
     * refilling, and afterwards holds what has refilled, so a lock never weakens a limit.
     *
     * <p>Until it locks, a limit {@link #failuresOnly(boolean) on failures} does not refill. It forgets its failures
     * together, {@code capacity / rate} periods after the last one, so slow guesses lock it too.
     *
     * <p>{@link TokenBuckets#reset} lifts the lock. So do {@link TokenBuckets#refund(Decision)} and {@link
     * TokenBuckets#succeeded} for a call that was admitted before it.
     *
     * @param time 1 ms to 366 days, counted in whole milliseconds
     * @throws IllegalArgumentException for a time outside that range, or if this limit has prefetch
     * @since 0.2.0
     */
    public Limit lockFor(Duration time) {
        if (time.compareTo(SHORTEST_PERIOD) < 0 || time.compareTo(LONGEST_PERIOD) > 0) {
            throw new IllegalArgumentException("lockFor must be from 1 ms to 366 days, but is " + time);
        }
        return with(name, shadow, prefetch, onStoreFailure, time.toMillis(), resetOnSuccess);
    }

    /**
     * How long an emptied bucket is locked; empty if it never is.
     *
     * @since 0.2.0
     */
    public Optional<Duration> lockFor() {
        return Optional.ofNullable(lockForMillis).map(Duration::ofMillis);
    }

    /**
     * A copy whose bucket, if {@code reset} is true, is filled when {@link TokenBuckets#succeeded} reports a success. Put
     * the account in its key. With the address alone, a guesser could erase the guesses by logging in to their own account.
     * It implies {@link #failuresOnly(boolean) failuresOnly}.
     *
     * @throws IllegalArgumentException if this limit has prefetch or {@code successesOnly}
     * @since 0.2.0
     */
    public Limit resetOnSuccess(boolean reset) {
        return with(name, shadow, prefetch, onStoreFailure, lockForMillis, reset);
    }

    /**
     * Whether a success fills the bucket.
     *
     * @since 0.2.0
     */
    public boolean resetOnSuccess() {
        return resetOnSuccess;
    }

    /**
     * A copy that, if {@code only} is true, is a limit on failures, as for wrong passwords. Each call is charged first, and
     * {@link TokenBuckets#succeeded} gives its tokens back. Each realm has its own buckets for such a limit.
     *
     * @throws IllegalArgumentException if this limit has {@code successesOnly}
     * @since 0.3.0
     */
    public Limit failuresOnly(boolean only) {
        return with(new Counted(only, successesOnly, counted.ignoring()));
    }

    /**
     * Whether this is a limit on failures. One with {@code resetOnSuccess} always is.
     *
     * @since 0.3.0
     */
    public boolean failuresOnly() {
        return failuresOnly;
    }

    /**
     * A copy that, if {@code only} is true, counts only the calls that succeed, as for one coupon a day. Each call is
     * charged first, and {@link TokenBuckets#failed} gives its tokens back.
     *
     * @throws IllegalArgumentException if this is a limit on failures
     * @since 0.3.0
     */
    public Limit successesOnly(boolean only) {
        return with(new Counted(counted.failuresOnly(), only, counted.ignoring()));
    }

    /**
     * Whether a call that fails gets its tokens back.
     *
     * @since 0.3.0
     */
    public boolean successesOnly() {
        return successesOnly;
    }

    /**
     * A copy for which these exceptions are no failure of the caller, as a wrong captcha is no wrong password. {@link
     * TokenBuckets#failed} gives the tokens of such a call back, and resets nothing.
     *
     * @since 0.3.0
     */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only copied
    public final Limit ignoring(Class<? extends Throwable>... types) {
        return ignoring(List.of(types));
    }

    /**
     * As {@link #ignoring(Class[])}.
     *
     * @since 0.3.0
     */
    public Limit ignoring(List<? extends Class<? extends Throwable>> types) {
        return with(new Counted(counted.failuresOnly(), successesOnly, List.copyOf(types)));
    }

    /**
     * The exceptions that this limit does not count.
     *
     * @since 0.3.0
     */
    public List<Class<? extends Throwable>> ignoredExceptions() {
        return counted.ignoring();
    }

    /**
     * Whether the error, or one of its causes, is among those that this limit does not count.
     *
     * @since 0.3.0
     */
    public boolean ignores(@Nullable Throwable error) {
        // Causes can form a loop, so the walk has an end.
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(32)
                .anyMatch(cause -> counted.ignoring().stream().anyMatch(type -> type.isInstance(cause)));
    }

    /** A copy with its own policy for a Redis outage. */
    public Limit onStoreFailure(OnStoreFailure policy) {
        return with(name, shadow, prefetch, Objects.requireNonNull(policy, "policy"), lockForMillis, resetOnSuccess);
    }

    /** Its own policy for a Redis outage; empty where the application's applies. */
    public Optional<OnStoreFailure> onStoreFailure() {
        return Optional.ofNullable(onStoreFailure);
    }

    /** The most tokens that the bucket holds: the largest burst. */
    public long capacity() {
        return capacity;
    }

    /** The tokens gained over one period. */
    public long rate() {
        return rate;
    }

    /** The time over which {@link #rate} tokens arrive. */
    public Duration period() {
        return period;
    }

    /**
     * {@link #name()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public String getName() {
        return name;
    }

    /**
     * {@link #capacity()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getCapacity() {
        return capacity;
    }

    /**
     * {@link #rate()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getRate() {
        return rate;
    }

    /**
     * {@link #period()} in whole milliseconds, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getPeriodMillis() {
        return periodMillis;
    }

    /**
     * {@link #shadow()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public boolean isShadow() {
        return shadow;
    }

    /**
     * {@link #prefetch()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public boolean isPrefetch() {
        return prefetch;
    }

    /**
     * {@link #onStoreFailure()} or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable OnStoreFailure getOnStoreFailure() {
        return onStoreFailure;
    }

    /**
     * {@link #resetsEach()} or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable CalendarPeriod getResetsEach() {
        return resetsEach;
    }

    /**
     * {@link #lockFor()} in milliseconds or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable Long getLockForMillis() {
        return lockForMillis;
    }

    /**
     * {@link #resetOnSuccess()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public boolean isResetOnSuccess() {
        return resetOnSuccess;
    }

    /**
     * {@link #failuresOnly()}, for JSON libraries.
     *
     * @since 0.3.0
     */
    public boolean isFailuresOnly() {
        return failuresOnly;
    }

    /**
     * {@link #successesOnly()}, for JSON libraries.
     *
     * @since 0.3.0
     */
    public boolean isSuccessesOnly() {
        return successesOnly;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Limit that
                        && capacity == that.capacity
                        && rate == that.rate
                        && period.equals(that.period)
                        && name.equals(that.name)
                        && shadow == that.shadow
                        && prefetch == that.prefetch
                        && onStoreFailure == that.onStoreFailure
                        && resetsEach == that.resetsEach
                        && Objects.equals(lockForMillis, that.lockForMillis)
                        && resetOnSuccess == that.resetOnSuccess
                        && failuresOnly == that.failuresOnly
                        && successesOnly == that.successesOnly
                        && ignoredExceptions().equals(that.ignoredExceptions()));
    }

    @Override
    public int hashCode() {
        return ((Long.hashCode(capacity) * 31 + Long.hashCode(rate)) * 31 + period.hashCode()) * 31 + name.hashCode();
    }

    @Override
    public String toString() {
        String refill = resetsEach == null
                ? rate + " per " + period
                : "resets each " + resetsEach.name().toLowerCase(Locale.ROOT);
        return name + ": capacity " + capacity + ", " + refill
                + lockFor().map(time -> ", locks for " + time).orElse("")
                + (resetOnSuccess ? ", reset on success" : "") + (shadow ? ", shadow" : "")
                + (prefetch ? ", prefetch" : "") + (failuresOnly ? ", failures only" : "")
                + (successesOnly ? ", successes only" : "");
    }
}
