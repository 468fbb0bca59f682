package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.ratelimit.internal.LimitedRoutes;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The limits of {@code paths.yml}, in an application with logins and a context path. */
class PathLimitsTest {
    private static WebApp app;

    @RestController
    static class Routes {
        @RequestMapping({"/search/trains", "/orders"})
        void open() {}

        @GetMapping("/codes/{code}")
        Callable<String> check(@PathVariable String code) {
            return () -> {
                if (!code.equals("right")) {
                    throw new IllegalArgumentException();
                }
                return "right";
            };
        }

        @ExceptionHandler(IllegalArgumentException.class)
        String envelope() {
            return "wrong";
        }

        @GetMapping("/codes/form")
        void form() {
            throw new IllegalStateException();
        }

        @ExceptionHandler(IllegalStateException.class)
        ModelAndView formAgain() {
            return new ModelAndView(
                    (model, request, response) -> response.getWriter().write("try again"));
        }

        @Bean
        RouterFunction<ServerResponse> functional() {
            return RouterFunctions.route()
                    .GET("/search/stations", request -> ServerResponse.ok().build())
                    .build();
        }
    }

    @BeforeAll
    static void start() {
        app = WebApp.of(Routes.class)
                .with(
                        "spring.config.import=classpath:dev/guard/spring/ratelimit/paths.yml",
                        "server.servlet.context-path=/app",
                        "guard.auth.secret=" + "0123456789abcdef".repeat(2))
                .start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void forget() {
        app.bean(Backend.class).clear();
    }

    private static Http as(String user) {
        return app.http().bearer(app.bean(Sessions.class).login(Login.of(user)).accessToken());
    }

    private static List<Integer> fourTimes(Http client, String method, String path) {
        return Stream.generate(() -> client.send(method, "/app" + path, null).status())
                .limit(4)
                .toList();
    }

    @Test
    void aPathLimitComesBeforeTheLoginCheck() {
        assertThat(fourTimes(app.http(), "GET", "/search/trains")).containsExactly(401, 401, 401, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/search/trains", "/search/stations", "/%73earch/trains", "/search;a=b/trains"})
    void everyWayToReachTheRouteIsLimited(String path) {
        assertThat(fourTimes(as("ann"), "GET", path)).containsExactly(200, 200, 200, 429);
    }

    @Test
    void getCoversHeadButNoOtherMethod() {
        Http ann = as("ann");

        assertThat(fourTimes(ann, "POST", "/search/trains")).containsOnly(200);
        assertThat(fourTimes(ann, "HEAD", "/search/trains")).containsExactly(200, 200, 200, 429);
    }

    @Test
    void aPathLimitThatReadsTheUserComesAfterTheLoginCheck() {
        assertThat(fourTimes(as("ann"), "GET", "/orders")).containsExactly(200, 200, 429, 429);
        assertThat(fourTimes(as("bob"), "GET", "/orders")).containsExactly(200, 200, 429, 429);
        assertThat(fourTimes(app.http(), "GET", "/orders")).containsOnly(401);
    }

    @Test
    void aPathLimitOnFailuresSeesAnExceptionBehindAnAsynchronous200() {
        Http ann = as("ann");
        assertThat(ann.get("/app/codes/right").body()).isEqualTo("right");
        await().until(() -> app.bean(NamedLimits.class).peek("guesses", "").remaining() == 2);

        assertThat(fourTimes(ann, "GET", "/codes/guess")).containsExactly(200, 200, 429, 429);
    }

    @Test
    void aPathLimitOnFailuresSeesAnExceptionBehindAPage() {
        assertThat(fourTimes(as("ann"), "GET", "/codes/form")).containsExactly(200, 200, 429, 429);
    }

    @Test
    void aRouteListsItsLimits() {
        RouteProtection limits = app.bean(LimitedRoutes.class);

        assertThat(limits.checksOn("/search/{what}", Set.of("GET"), null))
                .containsExactly(
                        new RouteProtection.Check("rate-limit", "search: capacity 3, 60 per PT1H", Set.of(429, 503)));
        assertThat(limits.checksOn("/search/{what}", Set.of("POST"), null)).isEmpty();
    }
}
