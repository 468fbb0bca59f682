package dev.guard.benchmark;

import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;

/** The servers that all contenders share, and an application with Guard's default settings. */
final class Stage {
    /** For the workloads that have an application of their own. */
    static final Database DATABASE =
            Database.valueOf(System.getProperty("database", "mariadb").strip().toUpperCase(Locale.ROOT));

    private static final int HELPERS = 32;
    private static final int MASTERS = 3;

    final RedisServer redis = RedisServer.start();
    final int keys = Integer.getInteger("keys", 10_000);
    private final WebApp app = node(Database.MARIADB.create()).start();

    private final List<RedisServer> cluster = new ArrayList<>();
    private final Deque<Runnable> closers = new ArrayDeque<>();

    Stage() {
        // Redis is emptied between workloads, which must not start a replay.
        app.bean(Backend.class).expectFlushes();
    }

    /** Starts three masters for the current workload, and returns one of them. */
    RedisServer startCluster() {
        for (int master = 0; master < MASTERS; master++) {
            RedisServer server = RedisServer.start("cluster-enabled yes");
            cluster.add(server);
            afterWorkload(server::close);
            server.commands().clusterSetConfigEpoch(master + 1L);
            server.commands()
                    .clusterAddSlots(IntStream.range(
                                    master * SlotHash.SLOT_COUNT / MASTERS,
                                    (master + 1) * SlotHash.SLOT_COUNT / MASTERS)
                            .toArray());
            server.commands().clusterMeet(cluster.get(0).host(), cluster.get(0).port());
        }
        await().atMost(Duration.ofMinutes(1))
                .until(() -> cluster.stream()
                        .allMatch(server -> server.commands().clusterInfo().contains("cluster_state:ok")));
        return cluster.get(0);
    }

    void afterWorkload(Runnable closer) {
        closers.push(closer);
    }

    void endWorkload() {
        closers.forEach(Runnable::run);
        closers.clear();
        cluster.clear();
    }

    /** Another application on the same Redis, not yet started. */
    WebApp node(String databaseUrl, Class<?>... beans) {
        return WebApp.of(beans)
                .withAutoConfiguration(RedisAutoConfiguration.class)
                .withDatabase(databaseUrl)
                .with(
                        "guard.store=redis",
                        "logging.level.root=error",
                        "guard.auth.secret=" + UUID.randomUUID(),
                        "spring.data.redis.host=" + redis.host(),
                        "spring.data.redis.port=" + redis.port());
    }

    <T> T bean(Class<T> type) {
        return app.bean(type);
    }

    /** Visits every key's index, on several threads, and adds up the results. */
    long sumOverKeys(IntToLongFunction visit) {
        return Race.of(
                        HELPERS,
                        thread -> IntStream.iterate(thread, key -> key < keys, key -> key + HELPERS)
                                .mapToLong(visit)
                                .sum())
                .stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** A figure from Redis's {@code INFO}; on Cluster, the sum over the masters. */
    double info(String name) {
        return cluster.isEmpty()
                ? info(redis, name)
                : cluster.stream().mapToDouble(master -> info(master, name)).sum();
    }

    private static double info(RedisServer server, String name) {
        return server.commands()
                .info()
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length() + 1)))
                .findFirst()
                .orElseThrow();
    }
}
