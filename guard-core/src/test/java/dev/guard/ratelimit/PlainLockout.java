package dev.guard.ratelimit;

/** A limit on failures with a lock, as the manual words it, for calls that end at once. Times are seconds. */
final class PlainLockout {
    private final long capacity;
    private final long secondsPerToken;
    private final long lockSeconds;

    private long now;
    private long fullAt;
    private long lockedUntil;
    private long failures;
    private long forgottenAt;

    PlainLockout(long capacity, long secondsPerToken, long lockSeconds) {
        this.capacity = capacity;
        this.secondsPerToken = secondsPerToken;
        this.lockSeconds = lockSeconds;
    }

    void advance(long seconds) {
        now += seconds;
    }

    long lockedFor() {
        return Math.max(0, lockedUntil - now);
    }

    long triesLeft() {
        return lockedFor() > 0 ? 0 : capacity - Math.max(refilling(), now < forgottenAt ? failures : 0);
    }

    void fail() {
        failures = capacity - triesLeft() + 1;
        forgottenAt = now + capacity * secondsPerToken;
        fullAt = Math.max(fullAt, now) + secondsPerToken;
        if (failures == capacity) {
            fullAt += (capacity - refilling()) * secondsPerToken;
            lockedUntil = now + lockSeconds;
            failures = 0;
        }
    }

    void reset() {
        failures = 0;
        fullAt = now;
    }

    private long refilling() {
        return (Math.max(0, fullAt - now) + secondsPerToken - 1) / secondsPerToken;
    }
}
