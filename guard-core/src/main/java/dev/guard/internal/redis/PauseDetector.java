package dev.guard.internal.redis;

import java.time.Duration;

/**
 * Notices when this whole node stood still, as in a long garbage collection. Answers that arrived meanwhile are not read
 * yet, so that time must not count as Redis's silence.
 */
final class PauseDetector {
    /** A shorter delay is ordinary scheduling. */
    private static final Duration MIN_PAUSE = Duration.ofMillis(100);

    private final long pauseNanos;
    private volatile long lastTick = System.nanoTime();
    private volatile long lastPauseEnd;

    /** {@link #tick} must be called several times in each half of the timeout. */
    PauseDetector(long timeoutNanos) {
        this.pauseNanos = Math.max(timeoutNanos / 2, MIN_PAUSE.toNanos());
        this.lastPauseEnd = lastTick - timeoutNanos;
    }

    void tick(long now) {
        if (now - lastTick > pauseNanos) {
            lastPauseEnd = now;
        }
        lastTick = now;
    }

    boolean hasPausedSince(long nanoTime) {
        return System.nanoTime() - lastTick > pauseNanos || lastPauseEnd - nanoTime > 0;
    }
}
