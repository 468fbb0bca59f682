package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.support.KeyText;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Two nodes with the default settings, one on each stack, and another application with settings of its own. */
class DuplicatesOnRedisTest {
    private static RedisServer redis;
    private static WebApp servlet;
    private static WebApp reactive;
    private static WebApp other;

    @RestController
    static class Payouts {
        @RejectDuplicates(within = "1h")
        @PostMapping("/payouts/{id}")
        void pay(@PathVariable String id) {}

        @RejectDuplicates(key = "#id", within = "1h")
        @PostMapping("/keyed/{id}")
        void keyed(@PathVariable String id) {}

        @RejectDuplicates(within = "1h", onStoreFailure = OnStoreFailure.LOCAL)
        @PostMapping("/notes/{id}")
        void note(@PathVariable String id) {}
    }

    private static WebApp node() {
        return WebApp.of(Payouts.class).withRedis(redis, "guard:").with("guard.redis.timeout=1s");
    }

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        servlet = node().start();
        reactive = node().onWebFlux().start();
        other = node().with(
                        "guard.auth.realm=crm",
                        "guard.auth.secret=0123456789abcdef0123456789abcdef",
                        "guard.auth.public-paths=/payouts/**,/keyed/**,/notes/**",
                        "guard.rate-limit.on-store-failure=local",
                        "guard.duplicates.headers= Shop-Id ")
                .start();
    }

    @BeforeEach
    void waitUntilRedisServes() {
        for (WebApp app : List.of(servlet, reactive)) {
            await().atMost(Duration.ofMinutes(1)).until(() -> status(app, "/payouts/" + UUID.randomUUID()) == 200);
        }
    }

    @AfterAll
    static void stop() {
        Stream.of(servlet, reactive, other).forEach(WebApp::close);
        redis.close();
    }

    private static int status(WebApp app, String path) {
        return app.http().post(path).status();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/payouts/1", "/keyed/1"})
    void nodesShareTheirDuplicatesAndAnotherRealmDoesNot(String path) {
        assertThat(Stream.of(servlet, reactive, other, other).map(app -> status(app, path)))
                .containsExactly(200, 409, 200, 409);
    }

    @Test
    void theDefaultRealmKeepsTheKeyThatWasReleased() {
        status(servlet, "/keyed/7");

        assertThat(redis.commands()
                        .exists("guard:d:" + KeyText.tail(Payouts.class.getName() + ".keyed[java.lang.String]7")))
                .isOne();
    }

    @Test
    void listedHeadersReplaceTheDefaultOnes() {
        Http one = other.http().header("shop-id", "1");

        assertThat(Stream.of(one, one.header("tenant-id", "2"), one.header("shop-id", "2"))
                        .map(caller -> caller.post("/payouts/headers").status()))
                .containsExactly(200, 409, 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"full", "frozen", "down"})
    void noPayoutRunsDuringAnOutageUnlessAPolicyWasSet(String fault) {
        String paid = "/payouts/" + fault;
        assertThat(status(servlet, paid)).isEqualTo(200);
        Runnable mend = begin(fault);
        try {
            assertThat(List.of(reactive, servlet))
                    .map(app -> app.http().post(paid))
                    .allMatch(answer -> answer.status() == 503 && answer.code().equals("store_unavailable"));
            assertThat(Stream.of(servlet, servlet).map(app -> status(app, "/notes/" + fault)))
                    .containsExactly(200, 409);
            assertThat(Stream.of(other, other).map(app -> status(app, paid))).containsExactly(200, 409);
        } finally {
            mend.run();
        }
    }

    private static Runnable begin(String fault) {
        if (fault.equals("full")) {
            redis.commands().configSet("maxmemory", "1");
            return () -> redis.commands().configSet("maxmemory", "0");
        } else if (fault.equals("frozen")) {
            redis.freeze();
            return redis::thaw;
        }
        redis.kill();
        return redis::restart;
    }
}
