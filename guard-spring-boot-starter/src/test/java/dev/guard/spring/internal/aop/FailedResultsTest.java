package dev.guard.spring.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.GuardException;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.aop.EndingRoutes.R;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What a failure does to transactions, to earlier guesses and to a day's quota. On Redis and MariaDB. */
class FailedResultsTest {
    private static final R<String> FINE = new R<>(200, "ok", "a ticket");
    private static final R<String> DECLINED = new R<>(500, "declined", null);

    static class Shop {
        @RejectDuplicates(key = "#key", within = "1h")
        @RateLimiter(name = "orders", key = "#key", capacity = 3, resetsEach = "month", successesOnly = true)
        @SeckillGate(key = "#key", member = "ann")
        @Transactional
        public Object order(String key, Supplier<Object> body) {
            return body.get();
        }

        @SeckillGate(key = "#key", member = "ann")
        public Object buy(String key, Supplier<Object> body) {
            return body.get();
        }

        @SeckillGate(key = "#key", member = "ann")
        @Transactional(propagation = Propagation.NESTED)
        public Object buyNested(String key, Supplier<Object> body) {
            return body.get();
        }

        @RejectDuplicates(key = "#key", within = "1h")
        @Transactional
        public Object pay(String key, Supplier<Object> body) {
            return body.get();
        }

        @Transactional
        public Object inTransaction(Supplier<Object> body) {
            return body.get();
        }

        @EndingRoutes.Guess
        public Object login(String key, Supplier<Object> body) {
            return body.get();
        }

        @RateLimiter(name = "daily", key = "#user", capacity = 1, resetsEach = "month")
        @SeckillGate(key = "#coupon", member = "#user")
        public Object claim(String user, String coupon) {
            return FINE;
        }

        @RateLimiter(name = "daily", key = "#user", capacity = 1, resetsEach = "month")
        public Object daily(String user, Supplier<Object> body) {
            try {
                return body.get();
            } catch (GuardException refusal) {
                return DECLINED;
            }
        }
    }

    @AutoClose
    private static final WebApp app = WebApp.of(Shop.class, EndingRoutes.EnvelopeDetector.class)
            .withRedis(RedisServer.shared(), "failed-results:")
            .withDatabase(Database.MARIADB.create())
            .with("guard.gate.cooldown=0s", "guard.auth.secret=" + "0123456789abcdef".repeat(2))
            .start();

    private final String key = UUID.randomUUID().toString();
    private final Shop shop = app.bean(Shop.class);
    private final Gates gates = app.bean(Gates.class);
    private final JdbcTemplate jdbc = app.bean(JdbcTemplate.class);

    @BeforeAll
    static void createOrders() {
        app.bean(JdbcTemplate.class).execute("CREATE TABLE shop_order (gate VARCHAR(64))");
    }

    private Supplier<Object> writing(Object result) {
        return () -> {
            jdbc.update("INSERT INTO shop_order VALUES (?)", key);
            return result;
        };
    }

    private void assertOrdersAndSales(long count) {
        assertThat(jdbc.queryForObject("SELECT COUNT(*) FROM shop_order WHERE gate = ?", Long.class, key))
                .isEqualTo(count);
        assertThat(List.of(gates.status(key).sold(), gates.status(key).held())).containsExactly(count, 0L);
    }

    private long left(String limit) {
        return app.bean(NamedLimits.class).peek(limit, key).remaining();
    }

    static List<Object> failures() {
        return List.of(DECLINED, ResponseEntity.status(409).build(), CompletableFuture.completedFuture(DECLINED));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void aGatesTransactionIsRolledBackAndTheRetryRuns(Object failure) {
        gates.open(GateSpec.of(key, 1));

        assertThat(shop.order(key, writing(failure))).isInstanceOf(failure.getClass());
        assertOrdersAndSales(0);
        assertThat(left("orders")).isEqualTo(3);

        assertThat(shop.order(key, writing(FINE))).isEqualTo(FINE);
        assertOrdersAndSales(1);
    }

    @Test
    void aMethodThatReleasesItsPermitItselfIsRolledBackToo() {
        gates.open(GateSpec.of(key, 1));
        shop.order(key, () -> {
            gates.release(GuardContext.currentPermit());
            return writing(DECLINED).get();
        });
        assertOrdersAndSales(0);
    }

    @Test
    void aCallerWhoseTransactionTheMethodJoinedCannotReportASuccess() {
        gates.open(GateSpec.of(key, 1));
        List<Supplier<Object>> orders =
                List.of(() -> shop.order(key, writing(DECLINED)), () -> shop.buy(key, writing(DECLINED)));
        for (Supplier<Object> order : orders) {
            assertThatThrownBy(() -> shop.inTransaction(order)).hasMessageContaining("rolled back");
            assertOrdersAndSales(0);
        }
        assertThat(shop.order(key, writing(FINE))).isEqualTo(FINE);
    }

    @Test
    void aNestedTransactionIsRolledBackAlone() {
        gates.open(GateSpec.of(key, 2));
        shop.inTransaction(() -> List.of(shop.buyNested(key, writing(DECLINED)), shop.buyNested(key, writing(FINE))));
        assertOrdersAndSales(1);
    }

    @Test
    void anErrorAfterTheCommitKeepsTheTokenTheWindowAndTheCharge() {
        gates.open(GateSpec.of(key, 2));
        assertThatThrownBy(() -> shop.order(key, () -> {
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                            throw new IllegalStateException("no mail");
                        }
                    });
                    return writing(FINE).get();
                }))
                .hasMessage("no mail");

        assertOrdersAndSales(1);
        assertThat(left("orders")).isEqualTo(2);
        assertThat(Race.outcome(() -> shop.order(key, writing(FINE)))).isEqualTo("duplicate_request");
    }

    @Test
    void withNoGateAnEnvelopeMayBeSentAgainOnlyIfItsTransactionDidNotCommit() {
        shop.pay(key, () -> {
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
            return DECLINED;
        });
        shop.inTransaction(() -> shop.pay(key, writing(DECLINED)));
        assertThat(Race.outcome(() -> shop.pay(key, writing(FINE)))).isEqualTo("duplicate_request");
    }

    @Test
    void theRightPasswordWhileTheUserTableIsDownNeitherLocksNorClearsTheCount() throws IOException {
        int closedPort;
        try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = own.getLocalPort();
        }
        JdbcTemplate users =
                new JdbcTemplate(new DriverManagerDataSource("jdbc:mariadb://127.0.0.1:" + closedPort + "/users"));
        app.bean(Sessions.class).ban(key, Duration.ofHours(1));
        shop.login(key, () -> DECLINED);
        shop.login(key, () -> DECLINED);

        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(() -> shop.login(key, () -> users.queryForList("SELECT 1")))
                    .isInstanceOf(CannotGetJdbcConnectionException.class);
            assertThat(Race.outcome(
                            () -> shop.login(key, () -> app.bean(Sessions.class).login(Login.of(key)))))
                    .isEqualTo("account_banned");
        }

        assertThat(shop.login(key, () -> DECLINED)).isEqualTo(DECLINED);
        assertThat(Race.outcome(() -> shop.login(key, () -> FINE))).isEqualTo("rate_limited");
    }

    @Test
    void aLoginDoesNotExcuseWhatTheDetectorCallsAFailure() {
        shop.login(key, () -> {
            app.bean(Sessions.class).login(Login.of("a guest"));
            return DECLINED;
        });
        assertThat(left("guess")).isEqualTo(2);
    }

    @Test
    void aDetectorThatKnowsAnotherEnvelopeOpensNoLock() {
        record Reply(String code, String msg) {}

        shop.login(key, () -> Map.of("code", 500));
        shop.login(key, () -> new Reply("500", "wrong password"));
        assertThat(left("guess")).isOne();

        shop.login(key, () -> Map.of("code", 200));
        assertThat(left("guess")).isEqualTo(3);
    }

    @Test
    void aCouponThatIsSoldOutLeavesTheDaysQuota() {
        String soldOut = key + " gone";
        gates.open(GateSpec.of(soldOut, 1));
        shop.buy(soldOut, () -> FINE);
        gates.open(GateSpec.of(key, 5));

        assertThat(Race.outcome(() -> shop.claim(key, soldOut))).isEqualTo("gate_sold_out");
        assertThat(shop.daily(key, () -> shop.buy(soldOut, () -> FINE))).isEqualTo(DECLINED);
        assertThat(shop.claim(key, key)).isEqualTo(FINE);
        assertThat(Race.outcome(() -> shop.claim(key, key))).isEqualTo("rate_limited");
    }

    @Test
    void butACallThatGotAnotherCouponHasSpentIt() {
        gates.open(GateSpec.of(key, 1));
        assertThat(shop.daily(key, () -> List.of(shop.buy(key, () -> FINE), shop.buy(key, () -> FINE))))
                .isEqualTo(DECLINED);
        assertThat(left("daily")).isZero();
    }

    @Test
    void andSoHasOneThatFailsForAnotherReason() {
        shop.daily(key, () -> DECLINED);
        assertThat(left("daily")).isZero();
    }
}
