package dev.guard.spring.gate.internal;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Two nodes on one Redis and one MariaDB, each with a pool of two connections. */
class GateOverHttpTest {
    record Order(LocalDate date, String trainCode, int seats, boolean declined) {}

    @RestController
    static class Tickets {
        private final JdbcTemplate jdbc;

        Tickets(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @PostMapping("/orders")
        @SeckillGate(key = "#{#order.date}:#{#order.trainCode}", quantity = "#order.seats")
        @Transactional
        String buy(GuardUser user, @RequestBody Order order) {
            String permitId = GuardContext.currentPermit().id();
            jdbc.update("INSERT INTO ticket VALUES (?, ?, ?)", permitId, user.id(), order.trainCode());
            if (order.declined()) {
                throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
            }
            return permitId;
        }
    }

    private static List<WebApp> nodes;
    private static Gates gates;

    @BeforeAll
    static void start() {
        String url = Database.MARIADB.create();
        nodes = IntStream.range(0, 2)
                .mapToObj(node -> WebApp.of(Tickets.class)
                        .withRedis(RedisServer.shared(), "gate-http:")
                        .withDatabase(url)
                        .with("guard.auth.secret=" + "s".repeat(32), "spring.datasource.hikari.maximum-pool-size=2"))
                .map(WebApp::start)
                .toList();
        gates = nodes.get(0).bean(Gates.class);
        nodes.get(0)
                .bean(JdbcTemplate.class)
                .execute("CREATE TABLE ticket (id VARCHAR(64), buyer VARCHAR(64), train VARCHAR(8))");
    }

    @AfterAll
    static void stop() {
        nodes.forEach(WebApp::close);
    }

    private static String login(String user) {
        return nodes.get(0).bean(Sessions.class).login(Login.of(user)).accessToken();
    }

    private static Http.Response buy(int node, String token, String train, int seats, boolean declined) {
        return nodes.get(node % 2)
                .http()
                .bearer(token)
                .post(
                        "/orders",
                        Map.of("date", "2031-01-31", "trainCode", train, "seats", seats, "declined", declined));
    }

    private static int tickets(String train) {
        return nodes.get(0)
                .bean(JdbcTemplate.class)
                .queryForObject("SELECT COUNT(*) FROM ticket WHERE train = ?", Integer.class, train);
    }

    @Test
    void aRushThroughPoolsOfTwoSellsEveryTokenOnce() {
        gates.open(GateSpec.of("2031-01-31:G1", 20));

        List<Integer> statuses = Race.of(64, buyer -> {
            String token = login("rush" + buyer);
            return await().atMost(ofMinutes(1))
                    .until(() -> buy(buyer, token, "G1", 1, false).status(), status -> status != 429 && status != 503);
        });

        assertThat(statuses).filteredOn(status -> status == 200).hasSize(20);
        assertThat(statuses).containsOnly(200, 409);
        assertThat(tickets("G1")).isEqualTo(20);
        assertThat(gates.status("2031-01-31:G1").remaining()).isZero();
        assertThat(buy(0, login("late"), "G1", 1, false).code()).isEqualTo("gate_sold_out");
    }

    @Test
    void parallelClicksMakeOneOrder() {
        gates.open(GateSpec.of("2031-01-31:G2", 100).cooldown(ofMinutes(10)));
        String token = login("eager");

        List<Http.Response> responses = Race.of(50, click -> buy(click, token, "G2", 1, false));

        assertThat(responses)
                .filteredOn(response -> response.status() == 429)
                .isNotEmpty()
                .allSatisfy(refused -> {
                    assertThat(refused.code()).isEqualTo("gate_cooldown");
                    assertThat(refused.header("Retry-After")).isNotNull();
                });
        assertThat(tickets("G2")).isOne();
        assertThat(gates.status("2031-01-31:G2").remaining()).isEqualTo(99);
    }

    @Test
    void aFailedOrdersTokenIsSoldToSomeoneElse() {
        gates.open(GateSpec.of("2031-01-31:G3", 1));

        assertThat(buy(0, login("broke"), "G3", 1, true).status()).isEqualTo(402);
        Http.Response sale = buy(1, login("solvent"), "G3", 1, false);

        assertThat(gates.claim(sale.body()).orElseThrow().permit().member()).isEqualTo("solvent");
        assertThat(tickets("G3")).isOne();
    }

    @ParameterizedTest
    @CsvSource({"G404, 1, 404, gate_unknown", "G1, 0, 400, invalid_request", "G1, -1, 400, invalid_request"})
    void aBadOrderIsToldWhy(String train, int seats, int status, String code) {
        Http.Response response = buy(0, login("careless"), train, seats, false);

        assertThat(response.status()).isEqualTo(status);
        assertThat(response.code()).isEqualTo(code);
    }
}
