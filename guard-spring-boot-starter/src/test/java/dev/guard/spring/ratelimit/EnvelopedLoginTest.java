package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.spring.FailureDetector;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.MessageSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.StaticMessageSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An application that answers its errors with status 200, on a servlet node and a WebFlux node, with no outage policy set. */
class EnvelopedLoginTest {
    private static RedisServer redis;
    private static List<WebApp> nodes;

    record LoginForm(String username, String password) {}

    record Result(int code, String msg) {}

    @ResponseStatus(HttpStatus.BAD_REQUEST)
    @SuppressWarnings("serial")
    static class WrongCaptchaException extends RuntimeException {}

    @RestController
    static class BackOffice {
        @PostMapping("/login")
        @RateLimiter(
                name = "login",
                key = "#form.username",
                capacity = 5,
                rate = 5,
                period = "5s",
                resetOnSuccess = true,
                lockFor = "10m",
                message = "login.locked")
        Result login(@RequestBody LoginForm form) {
            try {
                if (!form.password().equals("right")) {
                    throw new IllegalArgumentException("wrong password");
                }
                return new Result(200, "ok");
            } catch (RuntimeException e) {
                return new Result(500, "failed");
            }
        }

        @PostMapping("/annotated/{user}/{captcha}")
        @RateLimiter(
                key = "#user",
                capacity = 2,
                rate = 2,
                period = "1h",
                failuresOnly = true,
                ignoring = WrongCaptchaException.class)
        Result annotated(@PathVariable String user, @PathVariable String captcha) {
            return configured(user, captcha);
        }

        @PostMapping("/configured/{user}/{captcha}")
        @RateLimiter(name = "configured", key = "#user", capacity = 2, rate = 2, period = "1h", resetOnSuccess = true)
        Result configured(@PathVariable String user, @PathVariable String captcha) {
            if (captcha.equals("wrong")) {
                throw new WrongCaptchaException();
            }
            return new Result(500, "wrong password");
        }

        @PostMapping("/coupons/{member}/{coupon}")
        @RateLimiter(name = "coupon-day", key = "#member", capacity = 1, resetsEach = "day", successesOnly = true)
        Result claim(@PathVariable String member, @PathVariable String coupon) {
            return new Result(coupon.equals("gone") ? 500 : 200, coupon);
        }

        @PostMapping("/gifts/{gift}")
        Result gift(@PathVariable String gift) {
            if (gift.equals("thrown")) {
                throw new WrongCaptchaException();
            }
            return new Result(gift.equals("gone") ? 500 : 200, gift);
        }

        @PostMapping("/search")
        @RateLimiter(capacity = 100, rate = 100)
        void search() {}
    }

    /** Logins that find no account for a wrong password, and some that have nothing to return for a right one. */
    @RestController
    @RateLimiter(
            name = "finds",
            key = "#{header['User']}",
            capacity = 2,
            rate = 2,
            period = "1h",
            resetOnSuccess = true)
    static class Finders {
        @PostMapping("/null/{password}")
        LoginForm nullable(@PathVariable String password) {
            return password.equals("right") ? new LoginForm("ann", "") : null;
        }

        @PostMapping("/optional/{password}")
        Optional<LoginForm> optional(@PathVariable String password) {
            return Optional.ofNullable(nullable(password));
        }

        @PostMapping("/mono/{password}")
        Mono<LoginForm> mono(@PathVariable String password) {
            return Mono.justOrEmpty(nullable(password));
        }

        @PostMapping("/void")
        void nothing() {}

        @PostMapping("/mono-void")
        Mono<Void> nothingLater() {
            return Mono.empty();
        }

        @PostMapping("/flux")
        Flux<LoginForm> noneOfMany() {
            return Flux.empty();
        }

        @PostMapping("/entity")
        ResponseEntity<String> statusAlone() {
            return ResponseEntity.ok().build();
        }
    }

    static class Beans {
        @Bean
        FailureDetector failures() {
            return body -> body instanceof Result result && result.code() != 200;
        }

        @Bean
        MessageSource messageSource() {
            StaticMessageSource messages = new StaticMessageSource();
            messages.addMessage("login.locked", Locale.FRENCH, "Après {0} essais, c'est {1} minutes ({2} s)");
            return messages;
        }
    }

    /** In its zone it is about noon, so that no day ends during a test. */
    private static WebApp node() {
        return WebApp.of(BackOffice.class, Finders.class, Beans.class)
                .withRedis(redis, "guard:")
                .with(
                        "guard.redis.timeout=2s",
                        "guard.zone="
                                + ZoneOffset.ofHours(
                                        12 - LocalTime.now(ZoneOffset.UTC).getHour()),
                        "guard.rate-limit.limits.configured.ignoring=" + WrongCaptchaException.class.getName(),
                        "guard.rate-limit.limits.gifts.paths=/gifts/*",
                        "guard.rate-limit.limits.gifts.capacity=1",
                        "guard.rate-limit.limits.gifts.resets-each=day",
                        "guard.rate-limit.limits.gifts.successes-only=true");
    }

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        nodes = List.of(node().start(), node().onWebFlux().start());
        nodes.forEach(node -> login(node, "first", "right"));
    }

    @AfterAll
    static void stop() {
        nodes.forEach(WebApp::close);
        redis.close();
    }

    @AfterEach
    void waitForRedis() {
        nodes.forEach(node -> await().atMost(Duration.ofMinutes(1))
                .until(() -> outcome(login(node, "first", "right")).equals("200")));
    }

    private static Http.Response login(WebApp node, String username, String password) {
        return node.http().header("Accept-Language", "fr").post("/login", new LoginForm(username, password));
    }

    /** The envelope's code or the refusal's, or else the status. */
    private static String outcome(Http.Response answer) {
        JsonNode code = answer.body().isEmpty() ? null : answer.json().get("code");
        return code == null ? "HTTP " + answer.status() : code.asText();
    }

    private static void lock(String username) {
        assertThat(IntStream.range(0, 5).mapToObj(i -> outcome(login(nodes.get(i % 2), username, "wrong"))))
                .containsOnly("500");
    }

    /** A path limit is settled after the response has gone, so a later call may come too soon. */
    private static void soon(String expected, Supplier<Http.Response> call) {
        await().atMost(Duration.ofSeconds(20)).until(() -> outcome(call.get()).equals(expected));
    }

    @Test
    void fiveSlowGuessesLockOnBothNodesAndTheMessageSaysForHowLong() throws InterruptedException {
        List<String> answers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            // More than a token refills in two such pauses.
            Thread.sleep(i == 0 ? 0 : 600);
            answers.add(outcome(login(nodes.get(i % 2), "ann", "wrong")));
        }

        assertThat(answers).containsOnly("500");
        assertThat(nodes).map(node -> login(node, "ann", "right")).allSatisfy(refusal -> {
            assertThat(refusal.status()).isEqualTo(429);
            assertThat(refusal.json().path("detail").asText())
                    .isEqualTo("Après 5 essais, c'est 10 minutes (" + refusal.header("Retry-After") + " s)");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"frozen", "full"})
    void aLockedAccountStaysLockedWhileRedisIs(String trouble) {
        lock(trouble);
        if (trouble.equals("frozen")) {
            redis.freeze();
        } else {
            redis.commands().configSet("maxmemory", "1");
        }
        try {
            assertThat(nodes.parallelStream().map(node -> outcome(login(node, trouble, "right"))))
                    .containsOnly("store_unavailable");
            assertThat(nodes)
                    .map(node -> outcome(node.http().post("/coupons/eve/tea")))
                    .containsOnly("store_unavailable");
            assertThat(nodes).map(node -> node.http().post("/search").status()).containsOnly(200);
        } finally {
            redis.thaw();
            redis.commands().configSet("maxmemory", "0");
        }
        nodes.forEach(node -> soon("rate_limited", () -> login(node, trouble, "right")));
    }

    @Test
    void aLoginToAnotherRealmNeitherMeetsTheLockNorLiftsIt() {
        try (WebApp forum = node().with(
                        "guard.auth.realm=forum",
                        "guard.auth.mode=annotated",
                        "guard.auth.secret=0123456789abcdef0123456789abcdef")
                .start()) {
            lock("bob");

            assertThat(outcome(login(forum, "bob", "right"))).isEqualTo("200");
            assertThat(outcome(login(nodes.get(0), "bob", "right"))).isEqualTo("rate_limited");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/annotated/", "/configured/"})
    void anIgnoredExceptionCountsForNothingAndResetsNothing(String route) {
        for (WebApp node : nodes) {
            assertThat(Stream.of("right", "wrong", "wrong", "wrong", "right", "right"))
                    .map(captcha -> outcome(node.http().post(route + node.port() + "/" + captcha)))
                    .containsExactly("500", "HTTP 400", "HTTP 400", "HTTP 400", "500", "rate_limited");
        }
    }

    private static List<Integer> statusesOfANewUser(WebApp node, String... paths) {
        Http user = node.http().header("User", UUID.randomUUID().toString());
        return Stream.of(paths).map(path -> user.post(path).status()).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/null/", "/optional/", "/mono/"})
    void aLoginThatFindsNobodyHasFailed(String route) {
        String right = route + "right";
        String wrong = route + "wrong";

        assertThat(nodes)
                .map(node -> statusesOfANewUser(node, wrong, right, wrong, wrong, right))
                .containsOnly(List.of(200, 200, 200, 200, 429));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/void", "/mono-void", "/flux", "/entity"})
    void oneThatPromisesNoValueHasNot(String path) {
        for (WebApp node : nodes) {
            String user = UUID.randomUUID().toString();
            assertThat(node.http().header("User", user).post(path).status()).isEqualTo(200);
            await().until(() -> node.bean(NamedLimits.class).peek("finds", user).remaining() == 2);
        }
    }

    @Test
    void aQuotaOfSuccessesStaysUntilOneSucceeds() {
        for (WebApp node : nodes) {
            assertThat(Stream.of("gone", "gone", "tea", "rice"))
                    .map(coupon -> outcome(node.http().post("/coupons/" + node.port() + "/" + coupon, Map.of())))
                    .containsExactly("500", "500", "200", "rate_limited");
        }
    }

    @Test
    void soDoesOneOnAPath() {
        for (WebApp node : nodes) {
            node.bean(NamedLimits.class).reset("gifts", "");
            soon("HTTP 400", () -> node.http().post("/gifts/thrown"));
            soon("500", () -> node.http().post("/gifts/gone"));
            soon("200", () -> node.http().post("/gifts/tea"));
            assertThat(outcome(node.http().post("/gifts/rice"))).isEqualTo("rate_limited");
        }
    }
}
