package dev.guard.ratelimit;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A number of tokens to take from one bucket. Instances are immutable. Its JSON and its text leave out the key, which may be personal or a credential. */
public final class Charge {
    private final transient String key;
    private final Limit limit;
    private final long cost;

    private Charge(String key, Limit limit, long cost) {
        this.key = Objects.requireNonNull(key, "key");
        this.limit = Objects.requireNonNull(limit, "limit");
        this.cost = cost;
    }

    /** One token. */
    public static Charge of(String key, Limit limit) {
        return new Charge(key, limit, 1);
    }

    /**
     * Several tokens.
     *
     * @throws GuardException {@code invalid_request} if the cost is below 1, or above the capacity, which no wait would
     *     cure
     */
    public static Charge of(String key, Limit limit, long cost) {
        if (cost < 1 || cost > limit.capacity()) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST,
                    "the cost must be from 1 to " + limit.capacity() + ", the capacity of limit " + limit.name()
                            + ", but is " + cost);
        }
        return new Charge(key, limit, cost);
    }

    /** Which bucket. */
    public String key() {
        return key;
    }

    /** The bucket's size and rate. */
    public Limit limit() {
        return limit;
    }

    /** How many tokens. */
    public long cost() {
        return cost;
    }

    /**
     * {@link #limit()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public Limit getLimit() {
        return limit;
    }

    /**
     * {@link #cost()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getCost() {
        return cost;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Charge that && key.equals(that.key) && limit.equals(that.limit) && cost == that.cost;
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, limit, cost);
    }

    @Override
    public String toString() {
        return cost + " of " + limit;
    }
}
