package dev.guard.spring.test.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.spring.test.GuardTestStore;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;

/** The memory store, on a clock that a test can move. */
final class MemoryTestStore implements GuardTestStore {
    private final TestClock clock = new TestClock();
    private final Backend backend;

    MemoryTestStore(Observer observer) {
        backend = Backend.memory(clock.withZone(ZoneOffset.UTC), observer);
    }

    @Override
    public Instant now() {
        return clock.instant();
    }

    @Override
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The clock only moves forward, not by " + time);
        }
        clock.advance(time);
        backend.timeSkipped(time);
    }

    @Override
    public void freeze() {
        clock.stop();
    }

    @Override
    public void clear() {
        clock.reset();
        backend.clear();
    }

    Backend backend() {
        return backend;
    }
}
