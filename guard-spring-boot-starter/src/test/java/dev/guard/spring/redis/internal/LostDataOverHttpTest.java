package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Setup;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** One node on Spring MVC and one on WebFlux, with a Redis that crashes and restarts from its snapshot. */
class LostDataOverHttpTest {
    @RestController
    static class Me {
        @GetMapping("/me")
        String me(GuardUser user) {
            return user.id();
        }
    }

    @RestController
    record MvcRoutes(Sessions sessions) {
        @PostMapping("/login/{id}")
        @AllowAnonymous
        String login(@PathVariable String id) {
            return sessions.login(Login.of(id)).accessToken();
        }

        @PostMapping("/logout")
        void logout(GuardUser user) {
            sessions.logout(user);
        }

        @PostMapping("/ban-me")
        void ban(GuardUser user) {
            sessions.ban(user.id(), Duration.ofHours(1));
        }
    }

    @RestController
    record WebFluxRoutes(ReactiveSessions sessions) {
        @PostMapping("/login/{id}")
        @AllowAnonymous
        Mono<String> login(@PathVariable String id) {
            return sessions.login(Login.of(id)).map(tokens -> tokens.accessToken());
        }

        @PostMapping("/logout")
        Mono<Void> logout(GuardUser user) {
            return sessions.logout(user);
        }

        @PostMapping("/ban-me")
        Mono<Void> ban(GuardUser user) {
            return sessions.ban(user.id(), Duration.ofHours(1));
        }
    }

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @Test
    void eachNodeRefusesWhatTheOtherEndedBeforeTheCrash() {
        try (WebApp mvc = start(WebApp.of(Me.class, MvcRoutes.class));
                WebApp webFlux = start(WebApp.of(Me.class, WebFluxRoutes.class).onWebFlux())) {
            List<Http> nodes = List.of(mvc.http(), webFlux.http());
            List<List<String>> tokens = Race.of(
                    2,
                    node -> Stream.of("out", "replaced", "banned", "bystander")
                            .map(user -> nodes.get(node)
                                    .post("/login/" + user + node)
                                    .body())
                            .toList());
            redis.commands().save();
            for (int node = 0; node < 2; node++) {
                Http http = nodes.get(node);
                assertThat(List.of(
                                http.bearer(tokens.get(node).get(0)).post("/logout"),
                                http.post("/login/replaced" + node),
                                http.bearer(tokens.get(node).get(2)).post("/ban-me")))
                        .allMatch(response -> response.status() == 200);
            }

            redis.restart();

            assertThat(Race.of(2, node -> {
                        Http other = nodes.get(1 - node);
                        return Stream.concat(
                                        tokens.get(node).stream()
                                                .map(token -> firstAnswer(() ->
                                                        other.bearer(token).get("/me"))),
                                        Stream.of(firstAnswer(() -> other.post("/login/banned" + node))))
                                .toList();
                    }))
                    .containsOnly(
                            List.of("session_ended", "session_replaced", "account_banned", "ok", "account_banned"));
        }
    }

    private WebApp start(WebApp app) {
        return app.withRedis(redis, "guard:")
                .with("guard.auth.secret=" + Setup.SECRET)
                .start();
    }

    /** The first answer other than 503. */
    private static String firstAnswer(Supplier<Response> request) {
        Response response = await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(request::get, answer -> answer.status() != 503);
        return response.status() == 200 ? "ok" : response.code();
    }
}
