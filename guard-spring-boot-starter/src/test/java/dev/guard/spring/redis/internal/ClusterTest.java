package dev.guard.spring.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.Script;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** These tests share one Cluster, so those that move a slot and cost it a master come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static final Script COUNT = Script.load(ClusterTest.class, "count.lua");

    @AutoClose
    private static final Topology cluster = Topology.cluster();

    private static String outcome(RedisScriptRunner runner, String key) {
        return Race.outcome(() -> runner.run(COUNT, List.of(key), List.of()));
    }

    private static void awaitService(RedisScriptRunner runner, String key) {
        await().atMost(Duration.ofSeconds(30)).until(() -> outcome(runner, key).equals("ok"));
    }

    @Test
    void everyFeatureSpreadsItsKeysOverTheMasters() {
        try (WebApp app = FailoverTest.application(Client.LETTUCE, cluster, Database.H2)
                .with("guard.redis.timeout=20s", "guard.gate.hold-ttl=1h", "guard.gate.cooldown=1h")
                .start()) {
            Limit limit = Limit.of(1, 1, Duration.ofHours(1));
            Gates gates = app.bean(Gates.class);
            List<IntConsumer> features = List.of(
                    user -> app.bean(Sessions.class).login(Login.of(user)),
                    user -> app.bean(TokenBuckets.class).tryAcquire("search:" + user, limit),
                    train -> {
                        gates.open(GateSpec.of("G" + train, 1));
                        gates.acquire("G" + train, "buyer", 1);
                    });

            for (IntConsumer feature : features) {
                cluster.masters().forEach(master -> master.commands().flushall());
                for (int i = 0; i < 600; i++) {
                    feature.accept(i);
                }

                List<Long> keys = cluster.masters().stream()
                        .map(master -> master.commands().dbsize())
                        .toList();
                long third = keys.stream().mapToLong(Long::longValue).sum() / 3;
                assertThat(third).isGreaterThanOrEqualTo(200);
                assertThat(keys).allSatisfy(share -> assertThat(share).isCloseTo(third, withinPercentage(15)));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSlotThatStaysInMigrationStopsOnlyItsOwnKeys(Client client) {
        String moving = "guard:{a}";
        RedisServer source = cluster.masterOf(moving);
        RedisServer target = cluster.masterOf("{b}");
        String neighbour = IntStream.iterate(0, n -> n + 1)
                .mapToObj(n -> "guard:" + n)
                .filter(key -> cluster.masterOf(key) == source)
                .findFirst()
                .orElseThrow();
        int slot = SlotHash.getSlot(moving);
        try (Client.Started started = client.start(cluster)) {
            RedisScriptRunner runner = started.link(Duration.ofSeconds(1)).runner();
            awaitService(runner, moving);
            target.commands().clusterSetSlotImporting(slot, source.commands().clusterMyId());
            source.commands().clusterSetSlotMigrating(slot, target.commands().clusterMyId());
            try {
                assertThat(Race.of(4, thread -> outcome(runner, moving))).containsOnly("store_unavailable");

                await().pollInterval(Duration.ofMillis(10))
                        .during(Duration.ofMillis(300))
                        .failFast(() -> runner.problem().isPresent())
                        .until(() -> outcome(runner, neighbour).equals("ok"));
            } finally {
                source.commands().clusterSetSlotStable(slot);
                target.commands().clusterSetSlotStable(slot);
            }
            assertThat(outcome(runner, moving)).isEqualTo("ok");
        }
    }

    @Test
    void aStandaloneClientOnOneMasterOfSeveralIsToldToUseTheClusterSetting() {
        RedisServer master = cluster.masters().get(0);
        try (Client.Started started = Client.LETTUCE.start(Topology.at(master.host(), master.port(), List.of()))) {
            RedisScriptRunner runner = started.link(Duration.ofSeconds(10)).runner();

            assertThat(runner.setupProblems()).singleElement().asString().contains("spring.data.redis.cluster.nodes");
            assertThat(runner.problem().orElseThrow()).contains("MOVED");
        }
    }

    @Test
    @Order(Integer.MAX_VALUE - 1)
    void aSlotThatMovedCountsAsItsNewMastersShard() {
        String key = "guard:{c}";
        int slot = SlotHash.getSlot(key);
        RedisServer target = cluster.masterOf("{b}");
        try (Client.Started started = Client.LETTUCE.start(cluster)) {
            LettuceTransport transport = (LettuceTransport) started.transport();
            int targetShard = transport.shardOf(SlotHash.getSlot("{b}"));
            assertThat(transport.shardOf(slot)).isNotEqualTo(targetShard);
            long connections = transport.connections();

            cluster.masterOf(key).commands().flushall();
            String id = target.commands().clusterMyId();
            target.commands()
                    .clusterSetSlotImporting(
                            slot, cluster.masterOf(key).commands().clusterMyId());
            target.commands().clusterSetSlotNode(slot, id);

            await().atMost(Duration.ofSeconds(30)).until(() -> {
                transport.getEx(key.getBytes(UTF_8)).join();
                return transport.shardOf(slot) == targetShard;
            });
            assertThat(transport.connections()).isGreaterThan(connections);
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aFrozenMasterTakesOnlyItsOwnKeysDownAndItsReplicaTakesOver() {
        try (Client.Started started = Client.LETTUCE.start(cluster)) {
            RedisScriptRunner runner = started.link(Duration.ofMillis(500)).runner();
            String lost = "guard:{a}";
            String kept = "guard:{b}";
            assertThat(cluster.masterOf(lost)).isNotSameAs(cluster.masterOf(kept));
            awaitService(runner, lost);
            awaitService(runner, kept);

            cluster.masterOf(lost).freeze();
            assertThat(outcome(runner, lost)).isEqualTo("store_unavailable");

            await().until(() -> runner.problem().isPresent());
            assertThat(outcome(runner, kept)).isEqualTo("ok");
            awaitService(runner, lost);
        }
    }
}
