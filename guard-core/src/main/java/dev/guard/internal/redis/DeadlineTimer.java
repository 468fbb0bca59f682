package dev.guard.internal.redis;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/**
 * The one thread that ends a runner's overdue calls. It sleeps until the earliest deadline. All calls have the same
 * timeout, so a new call is never due before the thread wakes, and costs the timer nothing.
 *
 * <p>It also wakes eight times in each timeout, for the {@link PauseDetector}.
 */
final class DeadlineTimer implements AutoCloseable {
    /** When many calls are overdue, this lets the timer end them in groups. */
    private static final long MIN_SLEEP_NANOS = Duration.ofMillis(2).toNanos();

    private final long timeoutNanos;
    private final PauseDetector pauses;
    private final LongUnaryOperator expire;
    private final Thread thread = new Thread(this::run, "guard-redis-deadlines");
    private volatile boolean closed;

    /** {@code expire} takes the time, ends the calls that are overdue, and returns the nanoseconds until the next. */
    DeadlineTimer(long timeoutNanos, LongUnaryOperator expire, PauseDetector pauses) {
        this.pauses = pauses;
        this.timeoutNanos = timeoutNanos;
        this.expire = expire;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {

        while (!closed) {
            long now = System.nanoTime();
            pauses.tick(now);
            long wakeAt = now + Math.min(expire.applyAsLong(now), timeoutNanos / 8);
            Thread.interrupted(); // a caller's stage may have set the flag, which would prevent all sleep
            LockSupport.parkNanos(this, Math.max(wakeAt - System.nanoTime(), MIN_SLEEP_NANOS));
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
