package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.relay.internal.reactive.ReactiveGatewayFilter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.beans.BeansEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthContributorAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** However a client spells a path, it meets the rule of the handler that answers. */
class PathSpellingTest {
    @RestController
    static class Routes {
        @GetMapping({"/private", "/boss/users", "/shop/items", "/public/news"})
        String read() {
            return "read";
        }
    }

    private static WebApp withActuator() {
        return WebApp.of(Routes.class)
                .withAutoConfiguration(
                        BeansEndpointAutoConfiguration.class,
                        EndpointAutoConfiguration.class,
                        HealthContributorAutoConfiguration.class,
                        HealthEndpointAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class)
                .with(Accounts.SECRET, "management.endpoints.web.exposure.include=health,beans");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEndpointBelowHealthsPathIsNoProbe(boolean webFlux) {
        try (WebApp app = (webFlux ? withActuator().onWebFlux() : withActuator())
                .with("management.endpoints.web.path-mapping.beans=health/beans")
                .start()) {
            assertThat(outcome(app.http().get("/actuator/health"))).isEqualTo("200");
            assertThat(outcome(app.http().get("/actuator/health/beans"))).isEqualTo("401 login_required");
            assertThat(outcome(app.http().get("/actuator/health/beans;v=1"))).isEqualTo("401 login_required");
            assertThat(outcome(app.http().get("/actuator/health/%62eans"))).isEqualTo("401 login_required");
        }
    }

    @Test
    void aForwardedPrefixChangesNoRuleOfAGatewaysOwnRoutes() {
        try (WebApp app = withActuator()
                .onWebFlux()
                .withBean(ReactiveGatewayFilter.class, () -> new ReactiveGatewayFilter(""))
                .with(
                        "server.forward-headers-strategy=framework",
                        "guard.auth.public-paths=/public/**",
                        "guard.auth.accounts.staff.paths=/boss/**",
                        "guard.rate-limit.limits.shop.paths=/shop/**",
                        "guard.rate-limit.limits.shop.key=all",
                        "guard.rate-limit.limits.shop.capacity=1",
                        "guard.rate-limit.limits.shop.rate=1",
                        "guard.rate-limit.limits.shop.period=1h")
                .start()) {
            Http customer = Accounts.as(app, "ann");

            assertThat(new int[] {
                        behind("/actuator/health", app.http())
                                .get("/actuator/beans")
                                .status(),
                        behind("/public", app.http()).get("/private").status(),
                        behind("/orders", app.http()).get("/public/news").status(),
                        behind("/x", customer).get("/boss/users").status(),
                        behind("/x", customer).get("/shop/items").status(),
                        behind("/x", customer).get("/shop/items").status(),
                        behind("/x", app.http()).get("/actuator/health").status()
                    })
                    .containsExactly(401, 401, 401, 401, 200, 429, 200);
        }
    }

    private static Http behind(String prefix, Http client) {
        return client.header("X-Forwarded-Prefix", prefix);
    }
}
