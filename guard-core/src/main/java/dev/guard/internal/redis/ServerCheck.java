package dev.guard.internal.redis;

import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Looks for a server's settings that break a promise while every call succeeds, and says how to cure a rejection. */
final class ServerCheck {
    private static final Duration MAX_WAIT = Duration.ofSeconds(2);

    private ServerCheck() {}

    /** Finds nothing where {@code INFO} is forbidden. With several masters, it asks one. */
    static List<SetupProblem> problemsOf(Probes probes) throws InterruptedException {
        Properties info = new Properties();
        try {
            info.load(new StringReader(probes.info().get(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS)));
        } catch (ExecutionException | TimeoutException | IOException | IllegalArgumentException unreadable) {
            return List.of();
        }
        List<SetupProblem> problems = new ArrayList<>();
        String policy = info.getProperty("maxmemory_policy", "noeviction");
        if (!policy.equals("noeviction") && !info.getProperty("maxmemory", "0").equals("0")) {
            problems.add(new SetupProblem(
                    "Redis has maxmemory-policy " + policy
                            + ", so when it is full it drops sessions, bans and buckets.",
                    "Set maxmemory-policy noeviction, or give Guard a Redis of its own with @GuardRedis."));
        }
        if (info.getProperty("role", "").equals("slave")) {
            problems.add(new SetupProblem(
                    "Redis is a replica that accepts writes, so nodes on its master do not see this node's logouts or limits.",
                    "Point spring.data.redis at the master, and set replica-read-only yes."));
        }
        return problems;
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
