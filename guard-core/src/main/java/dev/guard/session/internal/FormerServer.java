package dev.guard.session.internal;

import java.time.Duration;

/**
 * The server that was the only master until lately. After a planned failover it takes writes until Sentinel demotes it, and a
 * client's pool may keep a connection to it. So a node can hear from both servers in turn, and must not go back to this one.
 */
final class FormerServer {
    /** Sentinel demotes it within this time. After that, it may be the master again. */
    private static final long DISTRUST_NANOS = Duration.ofSeconds(20).toNanos();

    private record Left(String id, long at) {}

    private volatile Left left = new Left("", System.nanoTime());
    private volatile boolean hasSeveralMasters;

    void note(String id) {
        left = new Left(id, System.nanoTime());
    }

    /** Among several masters, a server that has lost a master's hash tag may just have given that slot away. */
    void foundSeveralMasters() {
        hasSeveralMasters = true;
    }

    /** Empty if there is none. */
    String id() {
        Left last = left;
        return !hasSeveralMasters && System.nanoTime() - last.at() < DISTRUST_NANOS ? last.id() : "";
    }
}
