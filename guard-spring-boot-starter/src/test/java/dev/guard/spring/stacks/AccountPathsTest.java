package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.testing.WebApp;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.reactive.WebFluxAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.AbstractApplicationContextRunner;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** A route that an account's paths miss would take a customer's token, so each way to miss one stops start-up. */
class AccountPathsTest {
    @RestController
    static class Staff {
        @GetMapping({"/boss/users", "/boss/users/{id}", "/orders", "/open"})
        void read() {}
    }

    @RestController
    static class StaffHome {
        @GetMapping("/boss")
        void read() {}
    }

    @RestController
    static class CatchAll {
        @GetMapping("/**")
        void read() {}
    }

    @RestController
    static class Files {
        @GetMapping("/files/**")
        void read() {}
    }

    @RestController
    static class Stated {
        @GetMapping("/desk")
        void home() {}

        @AllowAnonymous
        @GetMapping("/desk/login")
        void login() {}

        @RequireLogin(account = "default")
        @GetMapping("/desk/feedback")
        void feedback() {}
    }

    @RestController
    static class Versions {
        @GetMapping({"/api/{version}/desk", "/api/{version}/desk/users"})
        void read() {}
    }

    /** As a gateway's routes are. */
    static class Functions {
        @Bean
        static RouterFunction<ServerResponse> routes() {
            return RouterFunctions.route()
                    .GET("/api/docs/**", request -> ServerResponse.ok().build())
                    .GET("/api/**", request -> ServerResponse.ok().build())
                    .build();
        }
    }

    /** On each stack, gives what stopped start-up, or "started". */
    private static Stream<String> outcomes(String setting, String more, String... others) {
        Class<?>[] controllers = Stream.of(
                        Staff.class,
                        StaffHome.class,
                        CatchAll.class,
                        Files.class,
                        Stated.class,
                        Versions.class,
                        Functions.class)
                .filter(type -> type == Staff.class || type.getSimpleName().equals(more))
                .toArray(Class<?>[]::new);
        return Stream.<AbstractApplicationContextRunner<?, ?, ?>>of(
                        new WebApplicationContextRunner()
                                .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
                                .withPropertyValues("server.servlet.context-path=/shop"),
                        new ReactiveWebApplicationContextRunner()
                                .withConfiguration(AutoConfigurations.of(WebFluxAutoConfiguration.class))
                                .withPropertyValues("spring.webflux.base-path=/shop"))
                .map(runner -> {
                    AtomicReference<String> outcome = new AtomicReference<>();
                    runner.withConfiguration(WebApp.guard())
                            .withUserConfiguration(controllers)
                            .withPropertyValues(
                                    "guard.store=memory",
                                    "guard.auth.secret=" + "s".repeat(32),
                                    "guard.auth.accounts.staff." + setting)
                            .withPropertyValues(others)
                            .run(context -> outcome.set(
                                    context.getStartupFailure() == null
                                            ? "started"
                                            : context.getStartupFailure().getMessage()));
                    return outcome.get();
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            paths=/boss              |           | Write /boss/**
            paths=/boss              | StaffHome | leaves out /boss/users and 1 more
            paths=/boss              | CatchAll  | leaves out /boss/users
            paths=/boss/             |           | Write /boss/**
            paths=/boss/*            |           | leaves out /boss/users/{id}
            paths=/files/*           | Files     | leaves out /files/**
            paths=/staff/**          |           | matches no route
            paths=/boss/**,/staff/** |           | '/staff/**', which matches no route
            paths=/bos/**            |           | The nearest route is /boss/users
            paths=/bos/**            | CatchAll  | just misses /boss/users
            paths=/reports           | CatchAll  | Write /reports/**
            paths=/shop/boss/**      |           | Write /boss/**
            paths=/shop/boss/**      | CatchAll  | Write /boss/**
            paths=/boss/**，/orders  | CatchAll  | FULLWIDTH COMMA
            paths=/orders，/boss/**  | CatchAll  | FULLWIDTH COMMA
            paths=/api/v1/desk       | Versions  | leaves out /api/{version}/desk/users
            path=/boss/**            |           | staff.paths
            """, quoteCharacter = '`')
    void aPathThatMissesItsRoutesStopsStartUpWithTheCure(String setting, String more, String cure) {
        assertThat(outcomes(setting, more))
                .allSatisfy(message -> assertThat(message).contains("guard.auth.accounts.staff.path", cure));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            paths=/BOSS/**              |
            paths=/boss,/boss/users/**  | StaffHome
            paths=/boss/users/7         |
            paths=/desk                 | Stated
            paths=/boss/**,/reports/**  | CatchAll
            paths=/api/v1/desk/**       | Versions
            token-ttl=1h                |
            """)
    void aRightOneStarts(String setting, String more) {
        assertThat(outcomes(setting, more)).containsOnly("started");
    }

    @Test
    void aRouteThatFallsToAWiderPatternOfAnotherAccountStopsStartUpToo() {
        assertThat(outcomes("paths=/boss", "StaffHome", "guard.auth.accounts.member.paths=/**"))
                .allSatisfy(message -> assertThat(message).contains("member account's tokens", "Write /boss/**"));
        assertThat(outcomes("paths=/boss", "StaffHome", "guard.auth.accounts.member.paths=/boss/users/**"))
                .containsOnly("started");
    }

    @Test
    void aRouteThatCannotNameItsAccountIsNoNearMiss() {
        assertThat(outcomes("paths=/api/boss/**", "Functions").findFirst()).contains("started");
    }

    @Test
    void staticFilesBelowAPathAreLeftOutToo() {
        String files = "spring.web.resources.static-locations=classpath:/dev/guard/spring/session/static/";

        assertThat(outcomes("paths=/open", "", files))
                .allSatisfy(message -> assertThat(message).contains("leaves out /open/**"));
        assertThat(outcomes("paths=/open/**,/report.txt", "", files)).containsOnly("started");
    }
}
