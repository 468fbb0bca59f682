package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import dev.guard.testing.ManualClock;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.ModelAndView;

/** How requests are charged and answered. One limit stands on every path, and the clock moves only when told. */
class LimitedRequestsTest {
    private static final ManualClock clock = new ManualClock();
    private static final String ORIGIN = "https://shop.example";
    private static WebApp app;
    private static Http http;

    record Form(@NotBlank String text) {}

    @RestController
    @CrossOrigin(ORIGIN)
    @RateLimiter(name = "class", capacity = 10, rate = 10, period = "1m")
    static class Pages {
        @GetMapping("/plain")
        String plain() {
            return "plain";
        }

        @GetMapping("/callable")
        Callable<String> callable() {
            return () -> "later";
        }

        @GetMapping("/deferred")
        DeferredResult<String> deferred() {
            DeferredResult<String> result = new DeferredResult<>();
            ForkJoinPool.commonPool().execute(() -> result.setResult("later"));
            return result;
        }

        @GetMapping("/forward")
        ModelAndView forward() {
            return new ModelAndView("forward:/plain");
        }

        @GetMapping("/teapot")
        void teapot(HttpServletResponse response) throws IOException {
            response.sendError(418);
        }

        @PostMapping("/form")
        void form(@Valid @RequestBody Form form) {}

        @GetMapping("/slow")
        @RateLimiter(name = "搜索", key = "#{ip}", capacity = 2, rate = 7, period = "1m")
        void slow() {}

        @GetMapping("/status/{status}")
        @RateLimiter(name = "errors", capacity = 2, rate = 1, period = "1h", failuresOnly = true)
        ResponseEntity<Void> status(@PathVariable int status) {
            return ResponseEntity.status(status).build();
        }
    }

    static class StillClock {
        @Bean
        Backend backend() {
            return Backend.memory(clock, Observer.NONE);
        }
    }

    private static WebApp application(String headers) {
        return WebApp.of(Pages.class, StillClock.class)
                .with(
                        "guard.rate-limit.headers=" + headers,
                        "guard.rate-limit.limits.path.paths=/**",
                        "guard.rate-limit.limits.path.capacity=100",
                        "guard.rate-limit.limits.path.rate=1")
                .start();
    }

    @BeforeAll
    static void start() {
        app = application("both");
        http = app.http();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void refill() {
        clock.advance(Duration.ofDays(1));
    }

    private static long left(String limit) {
        return app.bean(NamedLimits.class).peek(limit, "").remaining();
    }

    @ParameterizedTest
    @CsvSource({"/plain, 200", "/callable, 200", "/deferred, 200", "/forward, 200", "/teapot, 418"})
    void aRequestIsChargedOnceHoweverOftenItIsDispatched(String path, int status) {
        assertThat(http.get(path).status()).isEqualTo(status);

        assertThat(left("class")).isEqualTo(9);
        assertThat(left("path")).isEqualTo(99);
    }

    @Test
    void aPreflightIsFree() {
        Response preflight = http.header("Origin", ORIGIN)
                .header("Access-Control-Request-Method", "GET")
                .send("OPTIONS", "/plain", null);

        assertThat(preflight.status()).isEqualTo(200);
        assertThat(left("class")).isEqualTo(10);
        assertThat(left("path")).isEqualTo(100);
    }

    @Test
    void anInvalidBodyPaysThePathLimitButNotTheAnnotation() {
        assertThat(http.post("/form", Map.of("text", " ")).status()).isEqualTo(400);

        assertThat(left("class")).isEqualTo(10);
        assertThat(left("path")).isEqualTo(99);
    }

    @Test
    void waitingExactlyRetryAfterIsEnough() {
        http.get("/slow");
        http.get("/slow");
        Response refusal = http.get("/slow");
        assertThat(refusal.status()).isEqualTo(429);
        assertThat(refusal.json().path("limit").asText()).isEqualTo("搜索");
        assertThat(refusal.header("Retry-After")).isEqualTo("9");

        clock.advance(Duration.ofMillis(8500));
        assertThat(http.get("/slow").header("Retry-After")).isEqualTo("1");
        clock.advance(Duration.ofMillis(500));
        assertThat(http.get("/slow").status()).isEqualTo(200);
    }

    @Test
    void aNewForwardedAddressEachTimeIsStillOneClient() {
        assertThat(IntStream.range(0, 3)
                        .map(i -> http.header("X-Forwarded-For", "198.51.100." + i)
                                .header("X-Real-IP", "198.51.100." + i)
                                .header("Forwarded", "for=198.51.100." + i)
                                .get("/slow")
                                .status()))
                .containsExactly(200, 200, 429);
    }

    @Test
    void anErrorStatusCountsAsAFailure() {
        assertThat(Stream.of(200, 304, 204, 401, 500, 200)
                        .map(status -> http.get("/status/" + status).status()))
                .containsExactly(200, 304, 204, 401, 500, 429);
    }

    @Test
    void headersDescribeTheTightestLimitAndListThemAll() {
        Response allowed = http.get("/slow");

        assertThat(allowed.header("X-RateLimit-Limit")).isEqualTo("2");
        assertThat(allowed.header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(allowed.header("X-RateLimit-Reset")).isEqualTo("9");
        assertThat(allowed.header("RateLimit-Policy"))
                .isEqualTo("\"class\";q=10;w=60, \"path\";q=100;w=100, \"%E6%90%9C%E7%B4%A2\";q=2;w=18");
        assertThat(allowed.header("RateLimit"))
                .isEqualTo("\"class\";r=9;t=6, \"path\";r=99;t=1, \"%E6%90%9C%E7%B4%A2\";r=1;t=9");
    }

    @Test
    void aBrowserCanReadTheHeadersOfARefusalAcrossOrigins() {
        http.get("/slow");
        http.get("/slow");

        Response refusal = http.header("Origin", ORIGIN).get("/slow");

        assertThat(refusal.header("X-RateLimit-Remaining")).isEqualTo("0");
        assertThat(refusal.header("Access-Control-Allow-Origin")).isEqualTo(ORIGIN);
        assertThat(String.join(", ", refusal.headers().allValues("Access-Control-Expose-Headers"))
                        .split(", "))
                .containsExactlyInAnyOrder(
                        "Retry-After",
                        "X-RateLimit-Limit",
                        "X-RateLimit-Remaining",
                        "X-RateLimit-Reset",
                        "RateLimit-Policy",
                        "RateLimit");
    }

    @Test
    void headersDoNotTellAGuesserHowManyTriesAreLeft() {
        assertThat(http.get("/status/401").header("RateLimit")).doesNotContain("errors");
    }

    @ParameterizedTest
    @CsvSource({"off, , ", "x-ratelimit, 9, ", "IETF, , '\"class\";r=9;t=6, \"path\";r=99;t=1'"})
    void theSettingChoosesTheHeaders(String setting, String remaining, String rateLimit) {
        try (WebApp other = application(setting)) {
            Response response = other.http().get("/plain");

            assertThat(response.header("X-RateLimit-Remaining")).isEqualTo(remaining);
            assertThat(response.header("RateLimit")).isEqualTo(rateLimit);
        }
    }
}
