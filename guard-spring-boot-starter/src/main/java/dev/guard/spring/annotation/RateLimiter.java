package dev.guard.spring.annotation;

import dev.guard.ratelimit.OnStoreFailure;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Limits how often a bean's method may be called, across all nodes. A call over the limit gets a {@code rate_limited}
 * {@link dev.guard.GuardException}, which over HTTP is a 429 with {@code Retry-After}.
 *
 * <p>On a class it applies to each method, and in a controller to each request mapping. All the limits on a method and
 * its class are decided together, and a refusal spends nothing. As with {@code @Transactional}, a call from within the
 * same bean does not pass the proxy and is not limited.
 *
 * <p>{@link #key}, {@link #cost} and {@link #condition} are key expressions. Text with <code>#{...}</code> is a
 * template, other text with {@code #} is SpEL, and the rest is literal. {@code #name} is a parameter; {@code ip},
 * {@code user} and {@code header['X']} describe the caller.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Repeatable(RateLimiter.List.class)
public @interface RateLimiter {
    /** The default of a number that {@code guard.rate-limit.limits.<name>} must then supply. */
    long UNSET = Long.MIN_VALUE;

    /** Whose bucket to charge, such as <code>#{ip}</code>. With no key, all callers share one bucket. */
    String key() default "";

    /** The most tokens that a bucket holds: the largest burst. */
    long capacity() default UNSET;

    /** The tokens that a bucket gains over one {@link #period}, evenly. */
    long rate() default UNSET;

    /** From {@code 1ms} to {@code 366d}, written as {@code 10m} or {@code PT10M}. {@code 1M} is refused. */
    String period() default "1s";

    /**
     * Names the limit in refusals, metrics and {@code guard.rate-limit.limits}. Limits with one name share their
     * buckets. With no name, each annotation has buckets of its own on each method.
     */
    String name() default "";

    /** The tokens that a call takes: a number, or an expression such as {@code #ids.size()}. */
    String cost() default "1";

    /**
     * What a refused client is told, as text or a {@code MessageSource} code; by default Guard's own wording, in the
     * request's language. <code>{0}</code> stands for the capacity, <code>{1}</code> for the wait in minutes and
     * <code>{2}</code> for the wait in seconds, both rounded up.
     */
    String message() default "";

    /** An expression that skips this limit where it is false. With none, or a null value, the limit applies. */
    String condition() default "";

    /**
     * Counts only the calls that fail, as for wrong passwords. Each call is charged first, so that parallel guesses
     * cannot all pass, and is refunded once it is seen to succeed: with no exception, no HTTP status of 400 or above, and
     * no result that the {@code FailureDetector} calls a failure. Guard waits for a result that ends later, such as a {@code
     * Mono}. After a timeout the call counts as failed. Each realm has its own buckets for such a limit.
     */
    boolean failuresOnly() default false;

    /**
     * For a limit on failures: the exceptions that are no wrong password, such as that for a wrong captcha. A call that
     * throws one, as such or as a cause, gets its own token back and resets nothing.
     *
     * @since 0.3.0
     */
    Class<? extends Throwable>[] ignoring() default {};

    /**
     * Counts only the calls that succeed, as for one coupon a day. Each call is charged first, and is refunded once it is
     * seen to fail. A call that is in doubt, as after a timeout, stays charged.
     *
     * @since 0.3.0
     */
    boolean successesOnly() default false;

    /**
     * Lets a success fill the bucket, so that only failures in a row count. It implies {@link #failuresOnly}. Put the
     * account in the {@link #key}, or a guesser can erase the guesses by logging in to their own account.
     *
     * @since 0.2.0
     */
    boolean resetOnSuccess() default false;

    /**
     * How long the call that takes the last token locks the bucket, such as {@code 10m}. Afterwards the bucket holds what has
     * refilled. With {@link #failuresOnly}, the success of a call that was admitted before the lock lifts it. {@code
     * NamedLimits.reset} does too. Until it locks, a limit on failures does not refill: it forgets its failures together,
     * {@code capacity / rate} periods after the last one.
     *
     * @since 0.2.0
     */
    String lockFor() default "";

    /**
     * {@code hour}, {@code day}, {@code week} or {@code month}: admits exactly {@link #capacity} in each such period of the
     * calendar, in {@code guard.zone}. It stands in place of {@link #rate} and {@link #period}.
     *
     * @since 0.2.0
     */
    String resetsEach() default "";

    /** Counts and reports, but never refuses: for trying a limit on live traffic. */
    boolean shadow() default false;

    /**
     * For a hot key: each node draws tokens in small blocks, and answers most calls from memory. See {@link
     * dev.guard.ratelimit.Limit#prefetch(boolean)} for the price.
     *
     * @since 0.2.0
     */
    boolean prefetch() default false;

    /**
     * What to do while Redis is down or full: at most one value. With none, {@code guard.rate-limit.on-store-failure}, or
     * else the default that {@link OnStoreFailure} describes.
     */
    OnStoreFailure[] onStoreFailure() default {};

    /** Holds repeated annotations. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface List {
        /** The limits, in order. */
        RateLimiter[] value();
    }
}
