package dev.guard.internal.redis;

import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a server that break a promise while every call succeeds.
 *
 * @param evictionPolicy null unless the server may evict keys
 */
record ServerCheck(@Nullable String evictionPolicy, boolean isReplica) {
    static final SetupProblem WRITABLE_REPLICA = new SetupProblem(
            "Redis is a replica that accepts writes, so nodes on its master do not see this node's logouts or limits.",
            "Point spring.data.redis at the master, and set replica-read-only yes.");

    private static final Duration MAX_WAIT = Duration.ofSeconds(2);

    /** Asks the server of this probe key. It finds nothing where {@code INFO} is forbidden. */
    static ServerCheck of(Probes probes, String probeKey) throws InterruptedException {
        Properties info = new Properties();
        try {
            info.load(new StringReader(probes.info(probeKey).get(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS)));
        } catch (ExecutionException | TimeoutException | IOException | IllegalArgumentException unreadable) {
            return new ServerCheck(null, false);
        }
        String policy = info.getProperty("maxmemory_policy", "noeviction");
        boolean evicts = !policy.equals("noeviction")
                && !info.getProperty("maxmemory", "0").equals("0");
        return new ServerCheck(
                evicts ? policy : null, info.getProperty("role", "").equals("slave"));
    }

    /** For the error with which a server rejected the self-test. */
    static SetupProblem rejection(String error) {
        return new SetupProblem("Redis cannot run Guard's scripts (" + error + ").", cureFor(error));
    }

    private static String cureFor(String error) {
        if (error.contains("MOVED")) {
            return "This is one node of a Cluster: set spring.data.redis.cluster.nodes in place of the host.";
        } else if (error.contains("bad lua script")) {
            return "Set script_check_enable to 0 in the console of the Alibaba Cloud instance.";
        }
        return "Use Redis 5.0 or later with scripting on, and give Guard's user the ACL of the operations page.";
    }
}
