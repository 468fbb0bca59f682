package dev.guard.spring.test.internal.config;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** The real time, moved forward or stopped. */
final class TestClock implements InstantSource {
    private Duration ahead = Duration.ZERO;
    private @Nullable Instant stoppedAt;

    @Override
    public synchronized Instant instant() {
        return (stoppedAt == null ? Instant.now() : stoppedAt).plus(ahead);
    }

    synchronized void advance(Duration time) {
        ahead = ahead.plus(time);
    }

    synchronized void stop() {
        if (stoppedAt == null) {
            stoppedAt = Instant.now();
        }
    }

    synchronized void reset() {
        ahead = Duration.ZERO;
        stoppedAt = null;
    }
}
