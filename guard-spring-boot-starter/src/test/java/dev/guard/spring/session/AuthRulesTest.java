package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.as;
import static dev.guard.spring.session.Accounts.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.session.Login;
import dev.guard.session.PermissionSource;
import dev.guard.session.Sessions;
import dev.guard.spring.actuate.internal.Actuator;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.test.GuardServiceTokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.beans.BeansEndpointAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;

/** {@code guard.auth.rules} and the closed actuator, on both stacks. */
class AuthRulesTest {
    private static final String NO_LOGIN = "401 login_required";
    private static final String FORBIDDEN = "403 forbidden";

    @RestController
    static class Routes {
        @GetMapping({
            "/reports/daily",
            "/feign/stock",
            "/feign/mine",
            "/any/ping",
            "/open/{file}",
            "/open/secret",
            "/shop/**"
        })
        String read() {
            return "read";
        }

        @GetMapping("/reports/open")
        @AllowAnonymous
        void open() {}

        @GetMapping("/reports/audit")
        @RequireLogin(roles = "auditor")
        void audit() {}

        @GetMapping("/desk")
        @RequireLogin(account = "staff")
        void desk() {}

        @GetMapping("/open/broken")
        void broken() {
            throw new ResponseStatusException(HttpStatus.I_AM_A_TEAPOT);
        }
    }

    static class Extras {
        /** Each user's one grant is their id. */
        @Bean
        PermissionSource grants() {
            return user -> List.of(user.id());
        }

        @Bean
        WebFilter answersByItself() {
            return (exchange, chain) ->
                    exchange.getRequest().getPath().value().endsWith("/cached") ? Mono.empty() : chain.filter(exchange);
        }
    }

    private static WebApp shop(boolean webFlux) {
        WebApp app = Actuator.app(Routes.class, Extras.class)
                .withAutoConfiguration(BeansEndpointAutoConfiguration.class)
                .with(Accounts.SECRET, "management.endpoints.web.exposure.include=health,guard,beans")
                .with("guard.auth.accounts.staff.token-ttl=1h", "guard.auth.public-paths=/open/**")
                .with("guard.auth.rules[0].paths=/reports/**,/open/secret", "guard.auth.rules[0].roles=clerk, boss")
                .with("guard.auth.rules[1].paths=/feign/**", "guard.auth.rules[1].services=Orders")
                .with("guard.auth.rules[2].paths=/feign/mine")
                .with("guard.auth.rules[3].paths=/any/**", "guard.auth.rules[3].services=");
        return webFlux ? app.onWebFlux() : app;
    }

    private static List<String> outcomes(String path, Http... callers) {
        return Stream.of(callers).map(caller -> outcome(caller.get(path))).toList();
    }

    private static Http from(WebApp app, String service, Http caller) {
        return caller.header(GuardServiceTokens.HEADER, GuardServiceTokens.of(app.context(), service));
    }

    private static Http staff(WebApp app, String id) {
        return app.http()
                .bearer(app.bean(Sessions.class)
                        .forAccount("staff")
                        .login(Login.of(id))
                        .accessToken());
    }

    private static void rulesHold(WebApp app) {
        Http nobody = app.http();
        Http ann = as(app, "ann");
        Http clerk = as(app, "cy", "clerk");
        for (String path :
                List.of("/reports/daily", "/reports/open", "/reports;v=1/daily", "/open/secret", "/open/%73ecret")) {
            assertThat(outcomes(path, nobody, ann, clerk)).as(path).containsExactly(NO_LOGIN, FORBIDDEN, "200");
        }
        assertThat(outcomes("/shop/..;/reports/daily", nobody, ann)).containsExactly(NO_LOGIN, FORBIDDEN);
        assertThat(outcomes("/reports/audit", clerk, as(app, "al", "auditor"), as(app, "bo", "auditor", "boss")))
                .containsExactly(FORBIDDEN, FORBIDDEN, "200");
        assertThat(outcomes("/feign/stock", ann, from(app, "billing", nobody), from(app, "orders", nobody)))
                .containsExactly("401 service_required", FORBIDDEN, "200");
        assertThat(outcomes("/feign/mine", ann, from(app, "orders", nobody), from(app, "orders", ann)))
                .containsExactly("401 service_required", NO_LOGIN, "200");
        assertThat(outcomes("/any/ping", ann, from(app, "billing", nobody)))
                .containsExactly("401 service_required", "200");
        assertThat(outcomes("/reports/cached", nobody, ann)).containsExactly(NO_LOGIN, FORBIDDEN);
        assertThat(outcomes("/feign/cached", ann)).containsExactly("401 service_required");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inModeAllRulesHoldAndTheActuatorIsClosed(boolean webFlux) {
        try (WebApp app = shop(webFlux)
                .with("guard.auth.rules[4].paths=/actuator/guard/**", "guard.auth.rules[4].roles=ops")
                .start()) {
            rulesHold(app);

            Http ops = as(app, "op", "ops");
            assertThat(outcomes("/actuator/beans", app.http(), ops)).containsExactly(NO_LOGIN, FORBIDDEN);
            assertThat(ops.get("/actuator").json().path("reason").asText()).contains("guard.actuator.write-role");
            assertThat(outcomes("/actuator/guard", as(app, "ann"), ops)).containsExactly(FORBIDDEN, "200");
            assertThat(ops.get("/actuator/guard").json().path("rules"))
                    .map(rule -> rule.path("paths") + " " + rule.path("roles") + " " + rule.path("services"))
                    .startsWith(
                            "[\"/reports/**\",\"/open/secret\"] [\"boss\",\"clerk\"] null",
                            "[\"/feign/**\"] [] [\"Orders\"]");
            assertThat(List.of("50%25-off.png", "100%25", "c%23.pdf", "why%3F.txt", "a%3Bb"))
                    .map(file -> outcome(app.http().get("/open/" + file)))
                    .containsOnly("200");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inModeAnnotatedRulesHoldButForHealthAndErrorPages(boolean webFlux) {
        try (WebApp app = shop(webFlux)
                .with(
                        "guard.auth.mode=annotated",
                        "guard.auth.rules[4].paths=/actuator/**" + (webFlux ? "" : ",/error"))
                .with("guard.auth.rules[4].account= Staff", "guard.auth.rules[4].permissions=ops:read")
                .start()) {
            rulesHold(app);

            assertThat(outcomes(
                            "/actuator/beans", app.http(), as(app, "ops:read"), staff(app, "cy"), staff(app, "ops:*")))
                    .containsExactly(NO_LOGIN, "401 token_invalid", FORBIDDEN, "200");
            assertThat(List.of("/actuator/health", "/open/broken", "/shop/tea"))
                    .map(path -> app.http().get(path).status())
                    .containsExactly(200, 418, 200);
        }
    }

    private static WebApplicationContextRunner runner() {
        return new WebApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
                .withUserConfiguration(Routes.class)
                .withPropertyValues(Accounts.SECRET, "guard.store=memory", "guard.auth.accounts.staff.token-ttl=1h");
    }

    @Test
    void oneFailedStartNamesEveryRuleThatCannotWork() {
        String[] settings = Stream.of(
                        "[0].paths=/report/**",
                        "[1].roles=ops",
                        "[2].paths=/feign/**",
                        "[2].role=ops",
                        "[2].account=stuff",
                        "[2].services=a，b",
                        "[2].permissions=a:b",
                        "[3].paths=/desk,/reports/**",
                        "[3].account=default",
                        "[4].paths=/reports/daily,/app/open/**",
                        "[4].account=staff")
                .map(setting -> "guard.auth.rules" + setting)
                .toArray(String[]::new);

        runner().withPropertyValues(settings)
                .withPropertyValues("server.servlet.context-path=/app")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "rules[0].paths has '/report/**', which matches no route",
                                "The nearest route is /reports/",
                                "rules[1] has no paths",
                                "rules[2].role (",
                                "The nearest is guard.auth.rules[2].roles",
                                "rules[2].account is 'stuff'",
                                "rules[2].services has \"a，b\"",
                                "rules[2] asks for permissions",
                                "rules[3] asks for the default account on /desk",
                                "on /reports/daily, and guard.auth.rules[4] for the staff account",
                                "Write /open/**"));
    }

    @Test
    void rulesMayComeFromTheEnvironment() {
        Map<String, Object> variables = Map.of(
                "GUARD_AUTH_RULES_0_PATHS",
                "/feign/**",
                "GUARD_AUTH_RULES_1_PATHS_0",
                "/reports/**",
                "GUARD_AUTH_RULES_1_ROLES",
                "ops");

        runner().withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context ->
                        assertThat(context.getBean(LoginRules.class).byPath()).hasSize(2));
    }
}
