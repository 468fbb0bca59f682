package dev.guard.spring.actuate.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class MetersTest {
    @RestController
    static class Shop {
        @PostMapping("/orders")
        @RateLimiter(name = "orders", key = "#{user}", capacity = 2, rate = 1, period = "1h")
        @SeckillGate(key = "private-key")
        void buy() {}
    }

    @RestController
    static class Office {
        @GetMapping("/reports")
        @RequireLogin(roles = "auditor")
        void reports() {}

        @GetMapping("/me")
        void me(GuardUser user) {}

        @GetMapping("/notices")
        void notices() {}
    }

    @Test
    void aMissingTokenOrRoleIsCountedAndNoRefusalTwice() {
        try (WebApp app = Actuator.app(Office.class)
                .with(Actuator.SECRET, "guard.auth.mode=annotated")
                .start()) {
            String token = app.bean(Sessions.class).login(Login.of("ann")).accessToken();

            app.http().get("/notices");
            app.http().get("/reports");
            app.http().get("/me");
            app.http().header("Authorization", token).get("/reports");
            app.http().bearer("nonsense").get("/reports");
            app.http().bearer(token).get("/reports");

            assertThat(app.bean(MeterRegistry.class).get("guard.decisions").counters())
                    .map(MetersTest::describe)
                    .containsExactlyInAnyOrder(
                            "session login allowed 1",
                            "session access login_required 3",
                            "session authenticate token_invalid 1",
                            "session authenticate allowed 1",
                            "session access forbidden 1");
        }
    }

    @Test
    void everyDecisionIsCountedAndNoTagNamesAUserOrKey() {
        try (WebApp app = Actuator.app(Shop.class)
                .withRedis(RedisServer.shared(), "meters:")
                .withDatabase(Database.H2.create())
                .with(Actuator.SECRET, "guard.gate.cooldown=0s")
                .start()) {
            app.bean(Gates.class).open(GateSpec.of("private-key", 1));
            Http buyer = app.http()
                    .bearer(app.bean(Sessions.class)
                            .login(Login.of("private-user"))
                            .accessToken());
            for (int status : new int[] {200, 409, 429}) {
                assertThat(buyer.post("/orders").status()).isEqualTo(status);
            }
            app.http().bearer("nonsense").post("/orders");
            MeterRegistry meters = app.bean(MeterRegistry.class);

            assertThat(meters.get("guard.decisions").counters())
                    .map(MetersTest::describe)
                    .containsExactlyInAnyOrder(
                            "session login allowed 1",
                            "session authenticate allowed 3",
                            "session authenticate token_invalid 1",
                            "ratelimit orders allowed 2",
                            "ratelimit orders rate_limited 1",
                            "gate acquire allowed 1",
                            "gate confirm allowed 1",
                            "gate acquire gate_sold_out 1");
            for (String store : new String[] {"redis", "sql"}) {
                assertThat(meters.get("guard.store.calls")
                                .tags("store", store, "outcome", "success")
                                .timer()
                                .totalTime(TimeUnit.NANOSECONDS))
                        .isPositive();
            }
            assertThat(meters.getMeters())
                    .noneMatch(meter -> meter.getId().toString().contains("private"));
        }
    }

    @Test
    void theJournalShowsItsSizeItsReplaysAndItsDrops() {
        try (RedisServer redis = RedisServer.start();
                WebApp app = Actuator.app(Office.class)
                        .withRedis(redis, "meters:")
                        .with(Actuator.SECRET, "guard.auth.max-sessions-per=device")
                        .start()) {
            Sessions sessions = app.bean(Sessions.class);
            MeterRegistry meters = app.bean(MeterRegistry.class);
            for (int device = 0; device < 260; device++) {
                sessions.login(Login.of("ann").device("device " + device));
            }
            assertThat(meters.get("guard.journal.changes").gauge().value()).isEqualTo(256);
            assertThat(meters.get("guard.journal.bytes").gauge().value()).isBetween(100_000.0, 200_000.0);
            assertThat(meters.get("guard.journal.dropped")
                            .tag("kind", "replacement")
                            .counter()
                            .count())
                    .isEqualTo(4);
            assertThat(meters.get("guard.journal.dropped")
                            .tag("kind", "ban")
                            .counter()
                            .count())
                    .isZero();
            Counter replayed = meters.get("guard.journal.replayed").counter();
            assertThat(replayed.count()).isZero();

            redis.commands().flushall();

            await().until(() -> replayed.count() >= 256);
        }
    }

    @Test
    void madeUpNamesCannotGrowTheSeriesWithoutBound() {
        MeterRegistry registry = new SimpleMeterRegistry();
        Meters meters = new Meters(registry);

        for (int i = 0; i < Meters.MOST_SERIES + 50; i++) {
            meters.decided("ratelimit", "limit-" + i, "allowed");
        }
        meters.decided("ratelimit", "limit-0", "allowed");

        assertThat(registry.get("guard.decisions").counters())
                .hasSize(Meters.MOST_SERIES + 1)
                .map(MetersTest::describe)
                .contains("ratelimit limit-0 allowed 2", "ratelimit other allowed 50");
    }

    private static String describe(Counter counter) {
        return "%s %s %s %.0f"
                .formatted(
                        counter.getId().getTag("feature"),
                        counter.getId().getTag("name"),
                        counter.getId().getTag("outcome"),
                        counter.count());
    }
}
