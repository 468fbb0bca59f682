package dev.guard.internal.redis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether one master is worth calling, and what is wrong with it. A failed call only makes it suspect. The {@link
 * Watchdog}'s probes decide whether it is down and when it is back, so no user's request is spent on finding out.
 */
final class Breaker {
    private static final Logger log = LoggerFactory.getLogger(Breaker.class);
    private static final Duration FAILURE_LOG_INTERVAL = Duration.ofMinutes(1);

    enum State {
        UP(""),
        /** The only state in which Guard makes no calls. */
        DOWN("Redis is unavailable; Guard stops calling it until it is back"),
        PARTLY_DOWN("A shard behind the Redis proxy is unavailable; calls for its keys fail"),
        FULL("Redis is at maxmemory; sessions can be checked and ended, but logins and purchases are refused"
                + " and limits follow their outage policy"),
        REJECTING("Redis cannot run Guard's scripts");

        private final String text;

        State(String text) {
            this.text = text;
        }
    }

    private final long silenceNanos;
    private final PauseDetector pauses;
    private volatile State state = State.UP;
    private volatile @Nullable String problem;
    private volatile @Nullable String suspectKey;
    private volatile long lastAnswer;
    private @Nullable Throwable callFailure;
    private long nextFailureLog = System.nanoTime();

    Breaker(long timeoutNanos, PauseDetector pauses) {
        this.pauses = pauses;
        this.silenceNanos = timeoutNanos / 2;
        this.lastAnswer = System.nanoTime() - timeoutNanos;
    }

    State state() {
        return state;
    }

    /** A sentence for health, or null while the state is {@code UP}. */
    @Nullable
    String problem() {
        return problem;
    }

    /** A key to probe this master with, or null while nothing is wrong. */
    @Nullable
    String suspectKey() {
        return suspectKey;
    }

    /** Starts the measure of silence again. */
    void answered() {
        lastAnswer = System.nanoTime();
    }

    boolean hasAnsweredSince(long nanoTime) {
        return lastAnswer - nanoTime > 0;
    }

    /** Whether no answer came for half of the timeout. A master that works through a backlog is never silent. */
    boolean isSilent() {
        long since = System.nanoTime() - silenceNanos;
        return !hasAnsweredSince(since) && !pauses.hasPausedSince(since);
    }

    /**
     * The first key stays until a probe passes, because behind a proxy a later key may belong to a healthy shard.
     *
     * @param failure what the log should name if the probe finds nothing wrong; null if the caller reports it
     * @return whether the suspicion is new
     */
    synchronized boolean suspect(String probeKey, @Nullable Throwable failure) {
        if (suspectKey != null) {
            return false;
        }
        suspectKey = probeKey;
        callFailure = failure;
        return true;
    }

    /** Logs the problem if the state is new. */
    synchronized void probeFailed(String probeKey, State found, Throwable cause) {
        if (note(probeKey, found, cause)) {
            log.warn("{}", problem);
        }
    }

    /** For a caller that reports the problem itself. False if the state is not new. */
    synchronized boolean note(String probeKey, State found, Throwable cause) {
        boolean isNew = state != found;
        suspectKey = probeKey;
        if (isNew || RedisError.of(cause) != RedisError.NO_ANSWER) {
            problem = found.text + " (" + RedisError.describe(cause) + ")";
        }
        state = found;
        return isNew;
    }

    synchronized void probeSucceeded() {
        suspectKey = null;
        if (state != State.UP) {
            state = State.UP;
            problem = null;
            // A client's stale connections may still fail a few calls, which belong to the outage.
            nextFailureLog = System.nanoTime() + FAILURE_LOG_INTERVAL.toNanos();
            log.info("Redis is back; Guard is using it again");
        } else if (callFailure != null && System.nanoTime() - nextFailureLog >= 0) {
            nextFailureLog = System.nanoTime() + FAILURE_LOG_INTERVAL.toNanos();
            log.warn(
                    "Redis is up, but calls to it fail ({}). This is logged once a minute at most",
                    RedisError.describe(callFailure));
        }
        callFailure = null;
    }
}
