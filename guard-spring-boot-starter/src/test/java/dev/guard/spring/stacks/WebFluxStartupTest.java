package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.session.AsyncSessions;
import dev.guard.session.GuardUser;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.session.PrincipalMapper;
import dev.guard.spring.testing.WebApp;
import dev.guard.spring.web.RefusalFormat;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.reactive.WebFluxAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.authentication.ReactiveAuthenticationManager;
import org.springframework.security.config.annotation.web.reactive.EnableWebFluxSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class WebFluxStartupTest {
    private static final String SECRET = "guard.auth.secret=0123456789abcdef0123456789abcdef";

    private final ReactiveWebApplicationContextRunner runner = new ReactiveWebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues("guard.store=memory");

    @RestController
    static class Me {
        @GetMapping("/search/me")
        String me(GuardUser user) {
            return user.id();
        }
    }

    @RestController
    static class UserFromTheBody {
        @PostMapping("/me")
        String me(@RequestBody GuardUser user) {
            return user.id();
        }
    }

    static class Unread {
        @RateLimiter(key = "#note", capacity = 1, rate = 1)
        Mono<String> echo(Mono<String> note) {
            return note;
        }
    }

    record Kicks(AsyncSessions sessions) {}

    @EnableWebFluxSecurity
    @Configuration(proxyBeanMethods = false)
    static class Chain {
        @Bean
        SecurityWebFilterChain chain(ServerHttpSecurity http) {
            return http.authorizeExchange(all -> all.anyExchange().permitAll()).build();
        }
    }

    @EnableWebFluxSecurity
    @Configuration(proxyBeanMethods = false)
    static class NoChain {}

    private static void assertStops(ReactiveWebApplicationContextRunner runner, String... words) {
        runner.run(context -> assertThat(context).getFailure().hasMessageContainingAll(words));
    }

    @Test
    void anApplicationThatUsesNothingNeedsNoRedis() {
        runner.withPropertyValues("guard.store=redis")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aRouteThatNeedsAUserNeedsTheSecret() {
        assertStops(runner.withUserConfiguration(Me.class), "Me.me", "guard.auth.secret");
    }

    @Test
    void aUserIsNeverBuiltFromTheBody() {
        assertStops(
                runner.withPropertyValues(SECRET).withUserConfiguration(UserFromTheBody.class), "what the client sent");
    }

    @Test
    void aBodyThatHasNotBeenReadIsNoKey() {
        assertStops(runner.withUserConfiguration(Unread.class), "has a Mono, which has no content");
    }

    @Test
    void beansThatOnlyServletsUseAreReported() {
        assertStops(
                runner.withBean(RefusalFormat.class, () -> (refusal, message, request) -> null),
                "ReactiveRefusalFormat");
        assertStops(runner.withBean(PrincipalMapper.class, () -> user -> user), "no bridge");
    }

    @Test
    void springSecuritysDefaultChainStopsStartUpAndAChainThatPermitsDoesNot() {
        ReactiveWebApplicationContextRunner login = runner.withPropertyValues(SECRET);

        login.withUserConfiguration(Chain.class)
                .run(context -> assertThat(context).hasNotFailed());
        assertStops(
                login.withUserConfiguration(NoChain.class)
                        .withBean(ReactiveAuthenticationManager.class, () -> Mono::just),
                "the bridge needs Spring MVC");
    }

    @Test
    void aSliceMayLeaveTheApplicationsChainOut() {
        runner.withPropertyValues(SECRET)
                .withUserConfiguration(NoChain.class)
                .withBean(ReactiveAuthenticationManager.class, () -> Mono::just)
                .withBean(TestSlice.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aBeanMayUseTheSessionsThatSetNoCookie() {
        runner.withPropertyValues(SECRET, "guard.auth.cookie.enabled=true")
                .withBean(Kicks.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void guardContextFailsOnAnEventLoopRatherThanAnswerNobody() {
        assertThatThrownBy(Mono.fromSupplier(GuardContext::findUser).subscribeOn(Schedulers.parallel())::block)
                .hasMessageContaining("ReactiveGuardContext");
        assertThat(GuardContext.findUser()).isEmpty();
    }

    @Test
    void aLimitsPathMustMatchAControllerOrARouterFunction() {
        ReactiveWebApplicationContextRunner routed = runner.withUserConfiguration(Me.class)
                .withConfiguration(AutoConfigurations.of(WebFluxAutoConfiguration.class))
                .withBean(
                        RouterFunction.class,
                        () -> RouterFunctions.route()
                                .path(
                                        "/api",
                                        api -> api.GET(
                                                "/find",
                                                request -> ServerResponse.ok().build()))
                                .build())
                .withPropertyValues(SECRET, "guard.rate-limit.limits.a.capacity=1", "guard.rate-limit.limits.a.rate=1");

        routed.withPropertyValues("guard.rate-limit.limits.a.paths=/search/**,/api/find")
                .run(context -> assertThat(context).hasNotFailed());
        assertStops(
                routed.withPropertyValues("guard.rate-limit.limits.a.paths=/serch/**"),
                "The nearest route is /search/me");
    }
}
