package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.as;
import static dev.guard.spring.session.Accounts.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.availability.AvailabilityProbesAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.beans.BeansEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthContributorAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.servlet.ServletManagementContextAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurationSupport;

/** The login check in applications that are set up in other ways than Boot's default. */
class HostApplicationTest {
    @Configuration(proxyBeanMethods = false)
    static class OwnMvc extends WebMvcConfigurationSupport {}

    @RestController
    static class Pages {
        @GetMapping("/pages/terms")
        void terms() {}

        @GetMapping("/pages/{name}")
        void anyOther() {}
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "server.servlet.context-path=/app",
                "spring.mvc.servlet.path=/app",
                "server.servlet.context-path=/app spring.mvc.pathmatch.matching-strategy=ant-path-matcher",
                "server.servlet.context-path=/app spring.main.lazy-initialization=true"
            })
    void publicPathsAreWrittenAsMappingsAre(String settings) {
        try (WebApp app = Accounts.app()
                .with(settings.split(" "))
                .with("guard.auth.public-paths=/private")
                .start()) {
            assertThat(outcome(app.http().get("/app/private"))).isEqualTo("200");
            assertThat(outcome(app.http().get("/app/attributes"))).isEqualTo("401 login_required");
            assertThat(as(app, "ann").get("/app/greeting").body()).isEqualTo("ann");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"path-pattern-parser", "ant-path-matcher"})
    void anEncodedSemicolonIsPartOfThePathAsItIsForTheRouter(String matcher) {
        try (WebApp app = Accounts.app(Pages.class)
                .with("spring.mvc.pathmatch.matching-strategy=" + matcher, "guard.auth.public-paths=/pages/terms")
                .start()) {
            assertThat(outcome(app.http().get("/pages/terms;v=1"))).isEqualTo("200");
            assertThat(outcome(app.http().get("/pages/terms%3Bdraft"))).isEqualTo("401 login_required");
        }
    }

    @Test
    void aChildContextChecksTheSessionsOfItsParent() {
        new ApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withPropertyValues(Accounts.SECRET, "guard.store=memory")
                .run(parent -> new WebApplicationContextRunner()
                        .withParent(parent)
                        .withConfiguration(WebApp.guard())
                        .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
                        .withUserConfiguration(Accounts.class)
                        .withPropertyValues(Accounts.SECRET, "guard.store=memory")
                        .run(child -> {
                            String token = child.getBean(Sessions.class)
                                    .login(Login.of("ann"))
                                    .accessToken();

                            MockMvcBuilders.webAppContextSetup(child)
                                    .build()
                                    .perform(get("/private").header("Authorization", "Bearer " + token))
                                    .andExpect(status().isOk());
                        }));
    }

    @Test
    void anApplicationThatIgnoresWebMvcConfigurersIsStillChecked() {
        try (WebApp app = Accounts.app(OwnMvc.class).start()) {
            assertThat(outcome(app.http().get("/private"))).isEqualTo("401 login_required");
            assertThat(as(app, "ann").get("/greeting?id=root").body()).isEqualTo("ann");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void actuatorNeedsALoginButHealthProbesDoNot(boolean ownPort) {
        WebApp app = Accounts.app()
                .withAutoConfiguration(
                        ApplicationAvailabilityAutoConfiguration.class,
                        AvailabilityProbesAutoConfiguration.class,
                        BeansEndpointAutoConfiguration.class,
                        EndpointAutoConfiguration.class,
                        HealthContributorAutoConfiguration.class,
                        HealthEndpointAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class,
                        ServletManagementContextAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class)
                .with(
                        "management.endpoints.web.exposure.include=health,beans",
                        "management.endpoint.health.probes.enabled=true",
                        "management.endpoint.health.probes.add-additional-paths=true");
        if (ownPort) {
            app.with("management.server.port=0", "management.server.address=127.0.0.1");
        }
        try (app) {
            app.start();
            Http actuator = new Http(
                    app.context().getEnvironment().getProperty("local.management.port", int.class, app.port()));

            assertThat(outcome(actuator.get("/actuator/health"))).isEqualTo("200");
            assertThat(outcome(actuator.get("/actuator/health/liveness"))).isEqualTo("200");
            assertThat(outcome(app.http().get("/livez"))).isEqualTo("200");
            assertThat(outcome(actuator.get("/actuator/beans"))).isEqualTo("401 login_required");
            assertThat(outcome(actuator.bearer(Accounts.token(app, "ann")).get("/actuator/beans")))
                    .isEqualTo(ownPort ? "200" : "403 forbidden");
        }
    }
}
