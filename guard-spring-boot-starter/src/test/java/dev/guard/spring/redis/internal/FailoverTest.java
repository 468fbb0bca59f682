package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.Setup;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A whole application on Sentinel and on Cluster. */
class FailoverTest {
    private static final int TOKENS = 600;
    private static final Duration MAX_WAIT = Duration.ofMinutes(2);

    static class Shop {
        private final JdbcTemplate jdbc;

        Shop(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("CREATE TABLE orders (buyer BIGINT PRIMARY KEY)");
        }

        @SeckillGate(key = "train", member = "#buyer")
        @Transactional
        public void buy(long buyer) {
            jdbc.update("INSERT INTO orders VALUES (?)", buyer);
        }

        public long orders() {
            return jdbc.queryForObject("SELECT COUNT(*) FROM orders", Long.class);
        }
    }

    static WebApp application(Client client, Topology topology, Database database) {
        return WebApp.of(Shop.class)
                .withBean(RedisConnectionFactory.class, () -> client.factoryFor(topology))
                .withDatabase(database.create())
                .with("guard.store=redis", "guard.auth.secret=" + Setup.SECRET);
    }

    enum Failover {
        SENTINEL,
        CLUSTER
    }

    static Stream<Arguments> failovers() {
        return Matrix.clientsWith(Failover.values());
    }

    @ParameterizedTest
    @MethodSource("failovers")
    void aSaleAcrossAFailoverSellsExactlyItsTokens(Client client, Failover failover) {
        try (Topology topology = failover == Failover.SENTINEL ? Topology.sentinel() : Topology.cluster()) {
            sellWhileTheMasterDies(client, topology);
        }
    }

    private static void sellWhileTheMasterDies(Client client, Topology topology) {
        try (WebApp app = application(client, topology, Database.MARIADB)
                .with("guard.gate.hold-ttl=2s")
                .start()) {
            Gates gates = app.bean(Gates.class);
            Shop shop = app.bean(Shop.class);
            gates.open(GateSpec.of("train", TOKENS));
            RedisServer master = topology.masterOf("{train}");
            AtomicLong buyers = new AtomicLong();
            AtomicLong bought = new AtomicLong();
            AtomicLong turnedAway = new AtomicLong();

            try (Load unused = new Load(16, thread -> {
                String outcome = Race.outcome(() -> shop.buy(buyers.incrementAndGet()));
                if (outcome.equals("ok") && bought.incrementAndGet() == TOKENS / 3) {
                    master.kill();
                } else if (outcome.equals("store_unavailable") && bought.get() >= TOKENS / 3) {
                    turnedAway.incrementAndGet();
                }
            })) {
                await().atMost(MAX_WAIT).until(() -> bought.get() >= TOKENS);
                await().atMost(MAX_WAIT).until(() -> Race.outcome(() -> shop.buy(0)), "gate_sold_out"::equals);
            }

            assertThat(turnedAway).as("buyers who met the outage").hasPositiveValue();
            assertThat(bought).hasValue(TOKENS);
            assertThat(shop.orders()).isEqualTo(TOKENS);
            assertThat(gates.audit("train").claimed()).isEqualTo(TOKENS);
            assertThat(gates.audit("train").remaining()).isZero();
        }
    }
}
