package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.OnStoreFailure;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of {@code guard.rate-limit.limits}. What it leaves null comes from the annotation, or has a default.
 *
 * @param paths Path patterns to limit, within the servlet's mapping, such as /search/**.
 * @param methods HTTP methods to limit on those paths. All by default.
 * @param key Expression for whose bucket to charge. With none, all callers share one.
 * @param capacity Most tokens that a bucket holds.
 * @param rate Tokens that a bucket gains over one period.
 * @param period From 1ms to 366d, with its unit. One second by default.
 * @param cost Tokens that a call takes: a number or an expression. One by default.
 * @param condition Expression that skips the limit where it is false.
 * @param message What a refused client is told. It may have {0} for the capacity, and {1} or {2} for the wait in
 *     minutes or seconds.
 * @param failuresOnly Whether to refund the calls that succeed.
 * @param ignoring Exception classes that a limit on failures does not count.
 * @param successesOnly Whether to refund the calls that fail.
 * @param resetOnSuccess Whether a success fills the bucket. It implies failures-only.
 * @param lockFor How long the call that takes the last token locks the bucket, with its unit.
 * @param resetsEach The calendar period that admits exactly the capacity. It replaces rate and period.
 * @param shadow Whether to count and report but never refuse.
 * @param prefetch Whether each node draws tokens in small blocks, for a hot key.
 * @param onStoreFailure What this limit does while Redis is down.
 */
public record LimitSettings(
        @DefaultValue List<String> paths,
        @DefaultValue List<String> methods,
        @Nullable String key,
        @Nullable Long capacity,
        @Nullable Long rate,
        @Nullable Duration period,
        @Nullable String cost,
        @Nullable String condition,
        @Nullable String message,
        @Nullable Boolean failuresOnly,
        @Nullable List<Class<?>> ignoring,
        @Nullable Boolean successesOnly,
        @Nullable Boolean resetOnSuccess,
        @Nullable Duration lockFor,
        @Nullable CalendarPeriod resetsEach,
        @Nullable Boolean shadow,
        @Nullable Boolean prefetch,
        @Nullable OnStoreFailure onStoreFailure) {}
