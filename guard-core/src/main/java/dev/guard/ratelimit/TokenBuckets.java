package dev.guard.ratelimit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Token buckets that all nodes share. While Redis is healthy, the nodes together admit at most {@code capacity + rate
 * x T} over any time T, and admit every caller within that, unless the limit has {@link Limit#prefetch(boolean)
 * prefetch}.
 *
 * <p>A key alone identifies a bucket, and a bucket that was never used is full. The limit travels with each call, so a
 * changed limit applies at once. A key may be any text of any length. This interface is for calling, and may gain methods.
 */
public interface TokenBuckets {
    /** The most charges that one call may carry. */
    int MOST_CHARGES = 64;

    /**
     * Takes one token if the bucket has one.
     *
     * @throws dev.guard.GuardException {@code store_unavailable} if Redis is down and the policy is
     *     {@link OnStoreFailure#DENY}
     */
    Decision tryAcquire(String key, Limit limit);

    /**
     * Takes every charge or none. Charges with the same key and limit add up.
     *
     * @throws dev.guard.GuardException {@code invalid_request} if there are no charges or too many, or one key has two
     *     limits; {@code store_unavailable} if Redis is down and a limit's policy is {@link OnStoreFailure#DENY}
     */
    Decision tryAcquire(List<Charge> charges);

    /** Says what is in the bucket and whether one token could be taken, and takes nothing. */
    Decision peek(String key, Limit limit);

    /**
     * Gives back exactly what a decision took, which for a refusal is nothing. Call it once. If Redis is down the
     * tokens stay spent and nothing is thrown, so that the work they paid for does not fail.
     *
     * <p>It lifts the lock of each bucket that it refunds. A calendar quota gets nothing back once its period has ended.
     */
    void refund(Decision decision);

    /**
     * Reports that the call which a decision admitted has succeeded. Each of its buckets whose limit has {@link
     * Limit#resetOnSuccess(boolean) resetOnSuccess} becomes full and unlocked. Any other limit {@link
     * Limit#failuresOnly(boolean) on failures} is refunded, and the rest stay charged. Call it once.
     * If Redis is down, the buckets stay as they are and nothing is thrown.
     *
     * @since 0.2.0
     */
    void succeeded(Decision decision);

    /**
     * Reports that the call which a decision admitted has failed. Each limit that has {@link Limit#successesOnly(boolean)
     * successesOnly} is refunded. So is each that is {@link Limit#ignoring(Class[]) ignoring} the error or one of its
     * causes. The rest stay charged. Call it once. If Redis is down, the buckets stay as they are and nothing is thrown.
     *
     * @param error null if the call failed with no exception
     * @since 0.3.0
     */
    void failed(Decision decision, @Nullable Throwable error);

    /**
     * Puts a charge's cost into its bucket, up to the capacity. A lock stays. Other nodes notice within a second.
     *
     * @throws dev.guard.GuardException {@code store_unavailable} if Redis is down
     */
    void refund(Charge charge);

    /**
     * Makes a bucket full, and lifts its lock. Other nodes notice within a second.
     *
     * @throws dev.guard.GuardException {@code store_unavailable} if Redis is down
     */
    void reset(String key);
}
