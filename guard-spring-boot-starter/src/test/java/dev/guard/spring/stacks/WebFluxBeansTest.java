package dev.guard.spring.stacks;

import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.session.AsyncSessions;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.ReactiveGuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.RedisServer;
import java.security.Principal;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.web.reactive.WebFluxAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.web.reactive.filter.OrderedWebFilter;
import org.springframework.context.ApplicationContext;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** WebFlux over other beans than the usual ones. These applications have no server. */
class WebFluxBeansTest {
    private static final String SECRET = "guard.auth.secret=0123456789abcdef0123456789abcdef";

    private final ReactiveWebApplicationContextRunner webFlux = new ReactiveWebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withConfiguration(AutoConfigurations.of(WebFluxAutoConfiguration.class))
            .withUserConfiguration(Routes.class)
            .withPropertyValues("guard.store=memory");

    @RestController
    static class Routes {
        @RateLimiter(key = "#{user.id}", capacity = 1, rate = 1, period = "1d")
        @GetMapping("/mine")
        Mono<String> mine() {
            return ReactiveGuardContext.currentUser().map(GuardUser::id);
        }

        @RateLimiter(capacity = 1, rate = 1, period = "1d")
        @GetMapping("/open/local")
        Mono<String> local() {
            return Mono.just("ok");
        }

        @RateLimiter(capacity = 1, rate = 1, onStoreFailure = OnStoreFailure.DENY)
        @GetMapping("/open/deny")
        Mono<String> deny() {
            return Mono.just("ok");
        }
    }

    private static WebTestClient.ResponseSpec get(ApplicationContext context, String path, String token) {
        return WebTestClient.bindToApplicationContext(context)
                .configureClient()
                .responseTimeout(Duration.ofMinutes(1))
                .build()
                .get()
                .uri(path)
                .headers(headers -> headers.setBearerAuth(token))
                .exchange();
    }

    @Test
    void aMockInPlaceOfTheSessionsChangesNothingAboutWhoIsLoggedIn() {
        Sessions mock = Mockito.mock(Sessions.class);

        webFlux.withPropertyValues(SECRET).withBean(Sessions.class, () -> mock).run(context -> {
            String token = context.getBean(AsyncSessions.class)
                    .login(Login.of("ann"))
                    .join()
                    .accessToken();

            get(context, "/mine", token).expectBody(String.class).isEqualTo("ann");
            get(context, "/mine", "a.b.c").expectStatus().isUnauthorized();
        });
        Mockito.verifyNoInteractions(mock);
    }

    @Test
    void withNoLoginOfGuardsTheUserIsTheExchangesPrincipal() {
        OrderedWebFilter otherLogin = new OrderedWebFilter() {
            @Override
            public int getOrder() {
                return -100;
            }

            @Override
            public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
                return chain.filter(exchange.mutate()
                        .principal(Mono.<Principal>just(() -> "pat"))
                        .build());
            }
        };

        webFlux.withBean(OrderedWebFilter.class, () -> otherLogin).run(context -> {
            get(context, "/mine", "theirs").expectBody(String.class).isEqualTo("pat");
            get(context, "/mine", "theirs").expectStatus().isEqualTo(429);
        });
    }

    @Test
    void whileRedisIsDownAUserIsRefusedAndEachLimitFollowsItsPolicy() {
        try (RedisServer redis = RedisServer.start()) {
            webFlux.withConfiguration(AutoConfigurations.of(RedisAutoConfiguration.class))
                    .withPropertyValues(
                            SECRET,
                            "guard.auth.public-paths=/open/**",
                            "guard.store=redis",
                            "guard.redis.timeout=2s",
                            "spring.data.redis.host=" + redis.host(),
                            "spring.data.redis.port=" + redis.port())
                    .run(context -> {
                        String token = context.getBean(Sessions.class)
                                .login(Login.of("ann"))
                                .accessToken();
                        redis.kill();

                        get(context, "/mine", token)
                                .expectStatus()
                                .isEqualTo(503)
                                .expectHeader()
                                .valueEquals("Retry-After", "1");
                        get(context, "/open/local", token).expectStatus().isOk();
                        get(context, "/open/local", token).expectStatus().isEqualTo(429);
                        get(context, "/open/deny", token)
                                .expectBody()
                                .jsonPath("$.code")
                                .isEqualTo("store_unavailable");
                    });
        }
    }
}
