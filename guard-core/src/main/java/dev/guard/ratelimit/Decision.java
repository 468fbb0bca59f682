package dev.guard.ratelimit;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The answer to one call. Limits in shadow mode appear in {@link #quotas} and affect nothing else. */
public final class Decision {
    private final boolean allowed;
    private final long remaining;
    private final long retryAfterMillis;
    private final List<Quota> quotas;
    private final transient @Nullable Quota refusedBy;

    private Decision(List<Quota> quotas) {
        Quota slowest = null;
        long fewest = Long.MAX_VALUE;
        for (int i = 0; i < quotas.size(); i++) {
            Quota quota = quotas.get(i);
            if (quota.charge().limit().shadow()) {
                continue;
            }
            fewest = Math.min(fewest, quota.remaining());
            if (quota.exceeded() && (slowest == null || quota.retryAfter().compareTo(slowest.retryAfter()) > 0)) {
                slowest = quota;
            }
        }
        this.quotas = quotas;
        this.refusedBy = slowest;
        this.remaining = fewest;
        this.allowed = slowest == null;
        this.retryAfterMillis =
                slowest == null ? 0 : slowest.retryAfter().plusNanos(999_999).toMillis();
    }

    /** The decision that these quotas amount to. Use it to refund some of a call's charges and keep the others. */
    public static Decision of(List<? extends Quota> quotas) {
        return new Decision(List.copyOf(quotas));
    }

    /** Whether the call may go ahead. If not, nothing was spent. */
    public boolean allowed() {
        return allowed;
    }

    /** The whole tokens left in the emptiest bucket; {@link Long#MAX_VALUE} if every limit is in shadow mode. */
    public long remaining() {
        return remaining;
    }

    /** How long until the same call would pass, if nobody else takes the tokens; zero if it was allowed. */
    public Duration retryAfter() {
        return refusedBy == null ? Duration.ZERO : refusedBy.retryAfter();
    }

    /** The exceeded bucket with the longest wait; empty if the call was allowed. */
    public Optional<Quota> refusedBy() {
        return Optional.ofNullable(refusedBy);
    }

    /** Each bucket, in the order of the charges. A refusal from a node's memory lists only the exceeded ones. */
    public List<Quota> quotas() {
        return quotas;
    }

    /**
     * Returns this decision if the call was allowed.
     *
     * @throws GuardException {@code rate_limited}, with the wait and the limit's name, if it was not
     */
    public Decision orThrow() {
        if (refusedBy == null) {
            return this;
        }
        throw GuardException.of(Refusal.RATE_LIMITED)
                .withRetryAfter(refusedBy.retryAfter())
                .withProperty("limit", refusedBy.charge().limit().name());
    }

    /**
     * {@link #allowed()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public boolean isAllowed() {
        return allowed;
    }

    /**
     * {@link #remaining()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getRemaining() {
        return remaining;
    }

    /**
     * {@link #retryAfter()} in milliseconds, rounded up, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getRetryAfterMillis() {
        return retryAfterMillis;
    }

    /**
     * {@link #quotas()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public List<Quota> getQuotas() {
        return quotas;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Decision that && quotas.equals(that.quotas);
    }

    @Override
    public int hashCode() {
        return Objects.hash(quotas);
    }

    @Override
    public String toString() {
        return refusedBy == null
                ? "allowed, " + remaining + " left"
                : "refused by " + refusedBy.charge().limit().name() + " for " + retryAfter();
    }
}
