package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The failure table of the operations page, as a client sees it. */
class OutageOverHttpTest {
    @RestController
    static class Routes {
        @GetMapping("/me")
        String me(GuardUser user) {
            return user.id();
        }

        @PostMapping("/orders")
        @AllowAnonymous
        @SeckillGate(key = "train", member = "#{ip}")
        void buy() {}

        @GetMapping("/local")
        @AllowAnonymous
        @RateLimiter(capacity = 2, rate = 1, period = "1h")
        void local() {}

        @GetMapping("/allow")
        @AllowAnonymous
        @RateLimiter(name = "allow", capacity = 2, rate = 1, period = "1h")
        void allow() {}

        @GetMapping("/deny")
        @AllowAnonymous
        @RateLimiter(name = "deny", capacity = 2, rate = 1, period = "1h")
        void deny() {}
    }

    @AutoClose
    private final RedisServer redis = RedisServer.start(Fault.SLOW_LOADING);

    @AutoClose
    private final WebApp app = WebApp.of(Routes.class)
            .withRedis(redis, "guard:")
            .withDatabase(Database.H2.create())
            .with(
                    "guard.redis.timeout=1s",
                    "guard.auth.secret=" + "0123456789abcdef".repeat(2),
                    "guard.rate-limit.limits.allow.on-store-failure=allow",
                    "guard.rate-limit.limits.deny.on-store-failure=deny");

    /** {@link OutageTest} shows that every fault gives the same refusal. */
    static Stream<Fault> faults() {
        return Matrix.allOr(Fault.values(), Fault.READ_ONLY);
    }

    @ParameterizedTest
    @MethodSource("faults")
    void loginAndGateAnswer503WhileLimitsFollowTheirPolicy(Fault fault) {
        Http http = app.start().http();
        app.bean(Gates.class).open(GateSpec.of("train", 1));
        Http user = loggedIn();

        fault.begin(redis);

        assertThat(Stream.of(user.get("/me"), http.post("/orders"), http.get("/deny")))
                .allSatisfy(response -> {
                    assertThat(response.status()).isEqualTo(503);
                    assertThat(response.code()).isEqualTo("store_unavailable");
                    assertThat(response.header("Retry-After")).isNotNull();
                });
        assertThat(thrice("/local")).containsExactly(200, 200, 429);
        assertThat(thrice("/allow")).containsExactly(200, 200, 200);

        fault.end(redis);

        assertThat(loggedIn().get("/me").body()).isEqualTo("7");
        assertThat(http.post("/orders").status()).as("the one token").isEqualTo(200);
        assertThat(thrice("/deny")).containsExactly(200, 200, 429);
    }

    @Test
    void anApplicationStartsWhileRedisIsDown() {
        redis.kill();

        assertThat(app.start().http().get("/deny").code()).isEqualTo("store_unavailable");
        assertThat(app.bean(Gates.class).open(GateSpec.of("train", 1))).isTrue();

        redis.restart();
        assertThat(loggedIn().get("/me").status()).isEqualTo(200);
        assertThat(app.http().post("/orders").status()).isEqualTo(200);
    }

    private Http loggedIn() {
        return await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .until(
                        () -> app.http()
                                .bearer(app.bean(Sessions.class)
                                        .login(Login.of(7))
                                        .accessToken()),
                        http -> true);
    }

    private Stream<Integer> thrice(String path) {
        return Stream.generate(() -> app.http().get(path).status()).limit(3);
    }
}
