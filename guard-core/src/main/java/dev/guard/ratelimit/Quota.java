package dev.guard.ratelimit;

import java.time.Duration;

/** One bucket as a {@link Decision} left it. Guard implements this, and later releases may add methods. */
public interface Quota {
    /** What was asked of the bucket. */
    Charge charge();

    /** Whether the bucket had too few tokens, or was locked. That refuses the call, unless the limit is in shadow mode. */
    boolean exceeded();

    /** The whole tokens left; none while the bucket is locked. */
    long remaining();

    /** How long until the bucket has the charge's cost; zero unless it was {@link #exceeded}. */
    Duration retryAfter();

    /** How long until the next whole token arrives; zero if the bucket is full. */
    Duration nextTokenAfter();

    /** How long until the bucket is full, if nobody takes from it. */
    Duration fullAfter();

    /**
     * How much longer the bucket is {@linkplain Limit#lockFor(Duration) locked}; zero if it is not.
     *
     * @since 0.2.0
     */
    Duration lockedFor();
}
