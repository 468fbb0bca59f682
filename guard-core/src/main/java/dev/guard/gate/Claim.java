package dev.guard.gate;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ledger's record of one confirmed permit. */
public final class Claim {
    private final Permit permit;
    private final String confirmedAt;
    private final boolean refunded;

    private Claim(Permit permit, Instant confirmedAt, boolean refunded) {
        this.permit = permit;
        this.confirmedAt = confirmedAt.toString();
        this.refunded = refunded;
    }

    /** For Guard, and for stubs in tests. */
    public static Claim of(Permit permit, Instant confirmedAt, boolean refunded) {
        return new Claim(permit, confirmedAt, refunded);
    }

    /** Who bought how many at which gate, and the id to refund by. */
    public Permit permit() {
        return permit;
    }

    /** By the clock of the node that confirmed it. */
    public Instant confirmedAt() {
        return Instant.parse(confirmedAt);
    }

    public boolean refunded() {
        return refunded;
    }

    /**
     * {@link #permit()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public Permit getPermit() {
        return permit;
    }

    /**
     * {@link #confirmedAt()} in ISO 8601, for JSON libraries.
     *
     * @since 0.2.0
     */
    public String getConfirmedAt() {
        return confirmedAt;
    }

    /**
     * {@link #refunded()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public boolean isRefunded() {
        return refunded;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Claim that
                && Objects.equals(permit, that.permit)
                && Objects.equals(confirmedAt, that.confirmedAt)
                && refunded == that.refunded;
    }

    @Override
    public int hashCode() {
        return Objects.hash(permit, confirmedAt, refunded);
    }

    @Override
    public String toString() {
        return "Claim[" + permit + (refunded ? ", refunded]" : "]");
    }
}
