package dev.guard.internal.redis;

import org.slf4j.LoggerFactory;

/** Something about the Redis that breaks a promise of Guard's, and how to cure it. Both are whole sentences. */
public record SetupProblem(String problem, String action) {
    /** For a problem that shows only after start-up, which it would have stopped. */
    public void log() {
        LoggerFactory.getLogger(SetupProblem.class).warn("{} {}", problem, action);
    }
}
