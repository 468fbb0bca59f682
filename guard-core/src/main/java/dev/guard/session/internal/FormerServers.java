package dev.guard.session.internal;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The servers that were the only master until lately. After a planned failover such a server takes writes until Sentinel demotes
 * it, and a client's pool may keep a connection to it. So a node can hear from two servers in turn, and must not go back.
 */
final class FormerServers {
    /** Sentinel demotes a server within this time. After that, it may be the master again. */
    private static final long DISTRUST_NANOS = Duration.ofSeconds(20).toNanos();

    private final Map<String, Long> leftAt = new ConcurrentHashMap<>();
    private volatile boolean hasSeveralMasters;

    void note(String id) {
        leftAt.put(id, System.nanoTime());
    }

    /** Among several masters, a server that has lost a master's hash tag may just have given that slot away. */
    void foundSeveralMasters() {
        hasSeveralMasters = true;
    }

    Set<String> ids() {
        leftAt.values().removeIf(at -> System.nanoTime() - at >= DISTRUST_NANOS);
        return hasSeveralMasters ? Set.of() : leftAt.keySet();
    }
}
