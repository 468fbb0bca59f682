package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.ReactiveGuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.RedisServer;
import java.lang.reflect.Proxy;
import java.security.Principal;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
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
import reactor.core.scheduler.Schedulers;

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

    private static <T> T bean(Class<T> type, Queue<String> calls, Function<Object[], Object> answer) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(calls, args);
            }
            calls.add(method.getName() + (Schedulers.isInNonBlockingThread() ? " on an event loop" : ""));
            return answer.apply(args);
        }));
    }

    @Test
    @SuppressWarnings("unchecked") // the one argument of the tryAcquire that annotations call
    void anApplicationsOwnSessionsAndBucketsAreCalledOffTheEventLoop() {
        Queue<String> calls = new ConcurrentLinkedQueue<>();
        TokenBuckets inner = new Limiter(Backend.memory(Clock.systemUTC(), Observer.NONE));

        webFlux.withBean(Sessions.class, () -> bean(Sessions.class, calls, args -> GuardUser.of(Login.of("own"), "s")))
                .withBean(
                        TokenBuckets.class,
                        () -> bean(TokenBuckets.class, calls, args -> inner.tryAcquire((List<Charge>) args[0])))
                .run(context -> {
                    get(context, "/mine", "a.b.c").expectBody(String.class).isEqualTo("own");
                    get(context, "/mine", "a.b.c").expectStatus().isEqualTo(429);
                });

        assertThat(calls).containsExactly("authenticate", "tryAcquire", "authenticate", "tryAcquire");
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
