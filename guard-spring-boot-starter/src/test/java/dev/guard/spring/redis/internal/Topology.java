package dev.guard.spring.redis.internal;

import static org.awaitility.Awaitility.await;

import dev.guard.testing.Nutcracker;
import dev.guard.testing.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;

/** Real servers in one of the shapes that teams run, with their addresses as each client wants them. */
record Topology(
        List<RedisServer> masters, List<? extends AutoCloseable> others, RedisConfiguration spring, Config redisson)
        implements AutoCloseable {
    /** The command of the operations page, as a line of {@code redis.conf}. */
    private static String guardUser() {
        try (Stream<String> page = Files.lines(Path.of("../docs/operations.md"))) {
            return page.filter(line -> line.startsWith("ACL SETUSER "))
                    .findFirst()
                    .orElseThrow()
                    .replace("ACL SETUSER", "user");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Topology standalone(String... configuration) {
        RedisServer server = RedisServer.start(configuration);
        return at(server.host(), server.port(), List.of(server));
    }

    /** What a client takes for a single server. */
    static Topology at(String host, int port, List<RedisServer> masters, AutoCloseable... others) {
        Config redisson = redissonConfig();
        redisson.useSingleServer().setAddress("redis://" + host + ":" + port).setConnectionMinimumIdleSize(1);
        return new Topology(masters, List.of(others), new RedisStandaloneConfiguration(host, port), redisson);
    }

    /** Three shards behind a proxy that routes a script by its first key. Only Jedis can connect to it. */
    static Topology nutcracker() {
        return nutcracker("hash_tag: \"{}\"");
    }

    static Topology nutcracker(String setting) {
        List<RedisServer> shards = Stream.generate(RedisServer::start).limit(3).toList();
        Nutcracker proxy = new Nutcracker(shards, setting);
        return at(proxy.host(), proxy.port(), shards, proxy);
    }

    /** Stands in for a proxy that insists on one slot a script: a Cluster of one node, behind a standalone client. */
    static Topology oneSlotProxy() {
        Topology topology = standalone("cluster-enabled yes");
        RedisServer node = topology.masters.get(0);
        node.commands().clusterAddSlots(IntStream.range(0, SlotHash.SLOT_COUNT).toArray());
        until(() -> node.commands().clusterInfo().contains("cluster_state:ok"));
        return topology;
    }

    /** Its default user has a password, and Guard's user can touch nothing outside Guard's prefix. */
    static Topology restricted() {
        Topology topology = standalone("user default on >admin-password ~* +@all", guardUser());
        RedisStandaloneConfiguration spring = (RedisStandaloneConfiguration) topology.spring;
        spring.setUsername("guard");
        spring.setPassword("password");
        spring.setDatabase(3);
        topology.redisson
                .useSingleServer()
                .setUsername("guard")
                .setPassword("password")
                .setDatabase(3);
        return topology;
    }

    /** A master, a replica and a Sentinel that gives up on the master after two seconds. */
    static Topology sentinel() {
        RedisServer master = RedisServer.start();
        RedisServer replica = RedisServer.start("replicaof " + master.host() + " " + master.port());
        awaitReplication(replica);
        RedisServer sentinel = RedisServer.sentinel(
                "sentinel monitor main " + master.host() + " " + master.port() + " 1",
                "sentinel down-after-milliseconds main 2000",
                "sentinel failover-timeout main 10000");
        until(() -> sentinel.sentinelCommands().replicas("main").stream()
                .anyMatch(known -> "ok".equals(known.get("master-link-status"))));
        Config redisson = redissonConfig();
        redisson.useSentinelServers()
                .setMasterName("main")
                .addSentinelAddress(url(sentinel))
                .setCheckSentinelsList(false)
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
        RedisSentinelConfiguration spring =
                new RedisSentinelConfiguration().master("main").sentinel(sentinel.host(), sentinel.port());
        return new Topology(List.of(master), List.of(replica, sentinel), spring, redisson);
    }

    /** Three masters with a replica each. Clients log in as the user of the operations page. */
    static Topology cluster() {
        List<RedisServer> nodes = Stream.generate(() -> RedisServer.start(
                        "cluster-enabled yes",
                        "cluster-node-timeout 3000",
                        "cluster-replica-validity-factor 0",
                        guardUser()))
                .limit(6)
                .toList();
        RedisServer first = nodes.get(0);
        for (int i = 0; i < 3; i++) {
            int master = i;
            nodes.get(i).commands().clusterSetConfigEpoch(i + 1L);
            nodes.get(i)
                    .commands()
                    .clusterAddSlots(IntStream.range(0, SlotHash.SLOT_COUNT)
                            .filter(slot -> masterIndexOf(slot) == master)
                            .toArray());
        }
        nodes.forEach(node -> node.commands().clusterMeet(first.host(), first.port()));
        for (int i = 0; i < 3; i++) {
            String master = nodes.get(i).commands().clusterMyId();
            RedisServer replica = nodes.get(i + 3);
            until(() -> replica.commands().clusterReplicate(master).equals("OK"));
        }
        nodes.subList(3, 6).forEach(Topology::awaitReplication);
        for (RedisServer node : nodes) {
            until(() -> node.commands().clusterInfo().contains("cluster_state:ok")
                    && node.commands()
                                    .clusterNodes()
                                    .lines()
                                    .filter(line -> line.contains("slave"))
                                    .count()
                            == 3);
        }
        Config redisson = redissonConfig();
        redisson.useClusterServers()
                .addNodeAddress(url(first))
                .setUsername("guard")
                .setPassword("password")
                .setMasterConnectionMinimumIdleSize(1)
                .setSlaveConnectionMinimumIdleSize(1);
        RedisClusterConfiguration spring = new RedisClusterConfiguration();
        spring.setUsername("guard");
        spring.setPassword("password");
        nodes.forEach(node -> spring.clusterNode(node.host(), node.port()));
        return new Topology(nodes.subList(0, 3), nodes.subList(3, 6), spring, redisson);
    }

    private static int masterIndexOf(int slot) {
        return slot * 3 / SlotHash.SLOT_COUNT;
    }

    /** The master that had this key at the start. */
    RedisServer masterOf(String key) {
        return masters.get(masters.size() == 1 ? 0 : masterIndexOf(SlotHash.getSlot(key)));
    }

    private static void awaitReplication(RedisServer replica) {
        until(() -> replica.commands().info("replication").contains("master_link_status:up"));
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptions()
                .until(condition);
    }

    private static String url(RedisServer server) {
        return "redis://" + server.host() + ":" + server.port();
    }

    @Override
    public void close() {
        try {
            for (AutoCloseable other : others) {
                other.close();
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        } finally {
            masters.forEach(RedisServer::close);
        }
    }

    /** Redisson starts its threads one by one as it needs them, which a test that counts threads would take for a leak. */
    private static Config redissonConfig() {
        return new Config().setNettyThreads(4).setThreads(4);
    }
}
