package dev.guard.spring.gate.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.Cart;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.gate.internal.TestGates;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Two nodes race payments against deadlines. One is killed inside its handler, and Redis is flushed. */
class KilledSweeperTest {
    private static final List<String> KEYS = List.of("cup", "tea");
    private static final String IN_HANDLER = "inside the handler";

    @RestController
    static class Desk {
        private final BookedOrders orders;
        private final Reservations reservations;

        Desk(JdbcTemplate jdbc, Reservations reservations) {
            this.orders = new BookedOrders(jdbc);
            this.reservations = reservations;
        }

        @SeckillGate(each = "#keys", key = "#{each}", member = "#buyer", payWithin = "1h")
        @Transactional
        public String book(String buyer, List<String> keys) {
            Cart cart = GuardContext.currentCart();
            orders.placed(cart.id(), cart.permits());
            return cart.id();
        }

        @PostMapping("/pay")
        @Transactional
        public void pay(@RequestParam String id) {
            if (reservations.markPaid(id)) {
                orders.paid(id);
            }
        }
    }

    private static WebApp node(String url, int redisPort, Runnable afterCancelling) {
        WebApp app = WebApp.of(Desk.class).withDatabase(url).withAutoConfiguration(RedisAutoConfiguration.class);
        return app.with(
                        "guard.store=redis",
                        "guard.redis.timeout=20s",
                        "spring.data.redis.host=127.0.0.1",
                        "spring.data.redis.port=" + redisPort)
                .withBean(ReservationHandler.class, () -> reservation -> {
                    new BookedOrders(app.bean(JdbcTemplate.class)).cancelled(reservation.id());
                    afterCancelling.run();
                });
    }

    /** The node that is killed. Its handler stops for good in its third call, with its write not yet committed. */
    public static void main(String[] args) {
        AtomicInteger calls = new AtomicInteger();
        node(args[0], Integer.parseInt(args[1]), () -> {
                    if (calls.incrementAndGet() == 3) {
                        System.out.println(IN_HANDLER);
                        new CompletableFuture<Void>().join();
                    }
                })
                .with("server.port=" + args[2])
                .start();
        System.out.println("ready");
    }

    @Test
    void onMariaDb() {
        race(Database.MARIADB);
    }

    @Test
    @Tag("matrix")
    void onPostgreSql() {
        race(Database.POSTGRESQL);
    }

    private static void race(Database kind) {
        String url = kind.create();
        int port = ServerProcess.freePort();
        CompletableFuture<Void> killed = new CompletableFuture<>();
        try (RedisServer redis = RedisServer.start();
                ServerProcess doomed = ServerProcess.start(
                        ServerProcess.scratchFolder(),
                        ServerProcess.java(
                                "-cp",
                                System.getProperty("java.class.path"),
                                KilledSweeperTest.class.getName(),
                                url,
                                "" + redis.port(),
                                "" + port),
                        () -> true);
                // Its handler waits for the kill, so that it does not take all the work from the other node.
                WebApp survivor = node(url, redis.port(), killed::join).start()) {
            Gates gates = survivor.bean(Gates.class);
            BookedOrders orders = new BookedOrders(survivor.bean(JdbcTemplate.class));
            orders.createTables();
            KEYS.forEach(key -> gates.open(GateSpec.of(key, 60).perMemberLimit(1)));
            List<String> ids = Race.of(60, buyer -> survivor.bean(Desk.class).book("m" + buyer, KEYS));
            await().atMost(Duration.ofMinutes(3)).until(() -> doomed.output().contains("ready"));
            List<Http> nodes = List.of(survivor.http(), new Http(port));

            TestGates.passDeadlines(survivor.bean(DataSource.class));
            Race.of(5, actor -> {
                if (actor == 4) {
                    await().atMost(Duration.ofMinutes(1))
                            .pollInterval(Duration.ofMillis(10))
                            .until(() -> doomed.output().contains(IN_HANDLER));
                    doomed.close();
                    redis.commands().flushall();
                    return killed.complete(null);
                }
                ids.subList(10 * actor, 10 * actor + 10).forEach(id -> payUnlessDown(nodes.get(actor % 2), id));
                return true;
            });

            await().atMost(Duration.ofMinutes(1)).until(() -> orders.open() == 0);
            assertThat(orders.assertMatch(gates, KEYS)).containsExactlyInAnyOrder("paid", "cancelled");
        } finally {
            killed.complete(null);
        }
    }

    private static void payUnlessDown(Http node, String id) {
        try {
            assertThat(node.post("/pay?id=" + id).status()).isEqualTo(200);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(60));
        } catch (UncheckedIOException killed) {
            // Whether this payment was committed is for the books to say.
        }
    }
}
