package dev.guard.spring.test;

import java.time.Duration;
import java.time.Instant;

/**
 * The memory store of a {@code @WebMvcTest}, a {@code @WebFluxTest} or an {@link AutoConfigureGuard} test, as a bean. Its clock runs with the
 * real one until a test moves or stops it. Tests that share an application context share the store.
 */
public interface GuardTestStore {
    /** The time by which tokens, sessions, buckets, holds and sale windows go. */
    Instant now();

    /**
     * Lets time pass at once. Reservations whose deadline it passes are cancelled before this returns.
     *
     * @throws IllegalArgumentException if it is negative
     */
    void advance(Duration time);

    /** Stops the clock until {@link #clear}, so that a bucket does not refill however slowly the test runs. */
    void freeze();

    /**
     * Forgets all sessions, bans, buckets, locks, duplicates, holds and cooldowns, and returns to the real time. Gates and their sales are
     * in the database, and stay.
     */
    void clear();
}
