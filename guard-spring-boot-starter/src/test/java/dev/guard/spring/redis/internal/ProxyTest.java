package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.Sharded;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shards behind a proxy, which a client takes for one server. {@link TopologyContractsTest} runs there too. */
class ProxyTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Limit ONE = Limit.of(1, 1, Duration.ofDays(1));

    enum Proxy {
        NUTCRACKER(Topology::nutcracker, Client.JEDIS),
        NUTCRACKER_WITHOUT_HASH_TAGS(() -> Topology.nutcracker("distribution: modula"), Client.JEDIS),
        ONE_SLOT(Topology::oneSlotProxy, Client.LETTUCE);

        @SuppressWarnings("ImmutableEnumChecker") // it has no state
        private final Supplier<Topology> topology;

        private final Client client;

        Proxy(Supplier<Topology> topology, Client client) {
            this.topology = topology;
            this.client = client;
        }
    }

    /** Many users at once, because it is batches that put different users' keys into one script. */
    @ParameterizedTest
    @EnumSource
    void everyPromiseHoldsForACrowdWithNoSetting(Proxy proxy) {
        try (Topology topology = proxy.topology.get();
                Client.Started otherClient = proxy.client.start(topology);
                WebApp app = FailoverTest.application(proxy.client, topology, Database.H2)
                        .with("guard.redis.timeout=20s", "guard.gate.hold-ttl=1h")
                        .start()) {
            Node otherNode = otherClient.node(TIMEOUT);
            Sessions sessions = app.bean(Sessions.class);
            Function<Tokens, String> check = tokens -> Race.outcome(() -> sessions.authenticate(tokens.accessToken()));
            List<Tokens> first = Race.of(100, user -> sessions.login(Login.of(user)));
            List<Tokens> second = Race.of(100, user -> sessions.login(Login.of(user)));
            assertThat(Race.of(100, user -> check.apply(first.get(user)))).containsOnly("session_replaced");
            assertThat(Race.of(100, user -> check.apply(second.get(user)))).containsOnly("ok");
            IntStream.range(0, 100)
                    .forEach(user -> otherNode.sessions().ban(Integer.toString(user), Duration.ofHours(1)));
            assertThat(Race.of(100, user -> check.apply(second.get(user)))).containsOnly("account_banned");

            TokenBuckets buckets = app.bean(TokenBuckets.class);
            Charge shared = Charge.of("shared", Limit.of(60, 1, Duration.ofDays(1)));
            assertThat(Race.of(
                            100,
                            user -> buckets.tryAcquire(List.of(Charge.of("user:" + user, ONE), shared))
                                    .allowed()))
                    .filteredOn(allowed -> allowed)
                    .hasSize(60);
            assertThat(Race.of(
                            100,
                            user -> otherNode
                                    .buckets()
                                    .tryAcquire("user:" + user, ONE)
                                    .allowed()))
                    .filteredOn(allowed -> allowed)
                    .hasSize(40);

            Gates gates = app.bean(Gates.class);
            IntStream.range(0, 10).forEach(gate -> gates.open(GateSpec.of("G" + gate, 3)));
            assertThat(Race.of(100, user -> Race.outcome(() -> gates.acquire("G" + user % 10, "u" + user, 1))))
                    .containsOnly("ok", "gate_busy")
                    .filteredOn("ok"::equals)
                    .hasSize(30);
            assertThat(IntStream.range(0, 10)
                            .mapToObj(gate -> gates.status("G" + gate).held()))
                    .containsOnly(3L);
            assertThat(topology.masters()).allMatch(shard -> shard.commands().dbsize() > 0);
        }
    }

    @Test
    void theSettingOverridesTheTestButNeverMixesKeysBehindAProxy() {
        try (Topology single = Topology.standalone();
                Topology sharded = Topology.nutcracker();
                Client.Started direct = Client.JEDIS.start(single);
                Client.Started proxied = Client.JEDIS.start(sharded)) {
            assertThat(mixesKeys(direct.link(TIMEOUT, Sharded.AUTO).runner())).isTrue();
            assertThat(mixesKeys(direct.link(TIMEOUT, Sharded.FALSE).runner())).isTrue();
            assertThat(mixesKeys(direct.link(TIMEOUT, Sharded.TRUE).runner())).isFalse();
            assertThat(single.masters().get(0).commands().dbsize())
                    .as("keys that the test left")
                    .isZero();

            RedisScriptRunner misled = proxied.link(TIMEOUT, Sharded.FALSE).runner();

            assertThat(mixesKeys(misled)).isFalse();
            assertThat(misled.setupProblems()).singleElement().asString().contains("guard.redis.sharded=true");
        }
    }

    private static boolean mixesKeys(RedisScriptRunner runner) {
        return runner.groupOf("guard:a").equals(runner.groupOf("guard:b"));
    }

    @Test
    void aProxyWhoseShardsAreDownIsAnOutage() {
        try (Topology topology = Topology.nutcracker();
                Client.Started started = Client.JEDIS.start(topology)) {
            Node node = started.node(TIMEOUT);
            Tokens tokens = node.login("ann");

            topology.masters().forEach(RedisServer::kill);

            assertThat(node.check(tokens)).isEqualTo("store_unavailable");
            assertThat(List.of(node.take("a", ONE), node.take("a", ONE))).containsExactly("ok", "rate_limited");
            await().untilAsserted(() ->
                    assertThat(node.runner().problem().orElse("")).contains("Redis is unavailable", "ERR "));

            topology.masters().forEach(RedisServer::restart);

            await().until(() -> node.runner().problem().isEmpty());
            await().atMost(TIMEOUT).until(() -> Race.outcome(() -> node.login("ann")), "ok"::equals);
            assertThat(node.check(node.login("ann"))).isEqualTo("ok");
        }
    }

    @Test
    void oneShardThatIsDownStopsOnlyItsOwnUsersAndIsNotTakenForASingleServer() {
        try (Topology topology = Topology.nutcracker();
                Client.Started started = Client.JEDIS.start(topology)) {
            Node node = started.node(TIMEOUT);
            List<Tokens> users = IntStream.range(0, 60).mapToObj(node::login).toList();
            RedisServer shard = topology.masters().get(0);
            int lost = shard.commands().keys("*s::*").size();

            shard.kill();
            users.forEach(node::check);

            await().untilAsserted(
                            () -> assertThat(node.runner().problem().orElse("")).contains("A shard behind"));
            assertThat(users.stream().map(node::check))
                    .containsOnly("ok", "store_unavailable")
                    .filteredOn("store_unavailable"::equals)
                    .hasSize(lost);
            assertThat(mixesKeys(started.link(TIMEOUT).runner())).isFalse();
        }
    }
}
