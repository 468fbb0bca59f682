package dev.guard.spring.test;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;

/**
 * The memory store of a {@code @WebMvcTest}, a {@code @WebFluxTest} or an {@link AutoConfigureGuard} test, as a bean. Its clock runs with the
 * real one until a test moves or stops it. Tests that share an application context share the store.
 */
public final class GuardTestStore {
    private final TestClock clock = new TestClock();
    private final Backend backend;

    GuardTestStore(Observer observer) {
        backend = Backend.memory(clock.withZone(ZoneOffset.UTC), observer);
    }

    /** The time by which tokens, sessions, buckets, holds and sale windows go. */
    public Instant now() {
        return clock.instant();
    }

    /**
     * Lets time pass at once. Reservations whose deadline it passes are cancelled before this returns.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The clock only moves forward, not by " + time);
        }
        clock.advance(time);
        backend.timeSkipped(time);
    }

    /** Stops the clock until {@link #clear}, so that a bucket does not refill however slowly the test runs. */
    public void freeze() {
        clock.stop();
    }

    /**
     * Forgets all sessions, bans, buckets, locks, duplicates, holds and cooldowns, and returns to the real time. Gates and their sales are
     * in the database, and stay.
     */
    public void clear() {
        clock.reset();
        backend.clear();
    }

    Backend backend() {
        return backend;
    }
}
