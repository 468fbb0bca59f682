package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.as;
import static dev.guard.spring.session.Accounts.outcome;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.PermissionSource;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.annotation.Order;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.HttpStatusEntryPoint;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class SpringSecurityTest {
    private static WebApp bridged;

    @BeforeAll
    static void start() {
        bridged = secured(Accounts.app(SecurityRecipe.class, Reports.class, Office.class))
                .with("guard.auth.mode=annotated", "guard.auth.accounts.staff.paths=/admin/**")
                .start();
    }

    @AfterAll
    static void stop() {
        bridged.close();
    }

    private static WebApp secured(WebApp app) {
        return app.withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class);
    }

    @RestController
    static class Reports {
        @GetMapping("/report")
        @PreAuthorize("hasRole('admin')")
        public String report(Authentication authentication, @AuthenticationPrincipal GuardUser user) {
            return authentication.getName() + " " + user.roles();
        }

        @GetMapping("/later")
        public Callable<String> later() {
            return () -> "done";
        }
    }

    /** Each employee's one grant is their id. */
    @RestController
    static class Office {
        static final Queue<String> asked = new ConcurrentLinkedQueue<>();

        @Bean
        static PermissionSource grants() {
            return user -> {
                asked.add(user.id());
                return user.account().equals("staff") ? List.of(user.id()) : List.of();
            };
        }

        @Bean
        @Order(0)
        static SecurityFilterChain admin(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge().permissions("order:export"), Customizer.withDefaults())
                    .securityMatcher("/admin/**")
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/admin/export")
                            .hasAuthority("order:export")
                            .anyRequest()
                            .authenticated())
                    .build();
        }

        @GetMapping("/admin/export")
        public void export() {}

        @GetMapping("/admin/refund")
        @PreAuthorize("hasAnyAuthority('ROLE_boss', 'order:refund')")
        public void refund() {}

        @GetMapping("/admin/fire")
        @PreAuthorize("hasAuthority('ROLE_boss')")
        public void fire() {}

        @GetMapping("/admin/read")
        @RequireLogin(permissions = "order:read")
        public void read() {}
    }

    @Test
    void grantsAreAuthoritiesAndAWildcardCoversThePermissionsThatTheApplicationNames() {
        Sessions staff = bridged.bean(Sessions.class).forAccount("staff");

        assertThat(Stream.of("order:refund", "order:*", "*", "stock:*"))
                .map(grant -> bridged.http().bearer(staff.login(Login.of(grant)).accessToken()))
                .map(clerk -> Stream.of("refund", "export", "read", "fire")
                        .map(route -> clerk.get("/admin/" + route).status())
                        .toList())
                .containsExactly(
                        List.of(200, 403, 403, 403),
                        List.of(200, 200, 200, 403),
                        List.of(200, 200, 200, 403),
                        List.of(403, 403, 403, 403));
        assertThat(Office.asked)
                .filteredOn("order:*"::equals)
                .as("one question for each request")
                .hasSize(4);
    }

    @Test
    void theChainKnowsOnlyTheAccountOfItsPath() {
        String clerk = bridged.bean(Sessions.class)
                .forAccount("staff")
                .login(Login.of("ann").roles("admin"))
                .accessToken();

        assertThat(outcome(bridged.http().bearer(clerk).get("/report"))).isEqualTo("401 token_invalid");
        assertThat(outcome(as(bridged, "ann", "boss").get("/admin/fire"))).isEqualTo("401 token_invalid");
    }

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class OwnEntryPoint {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .exceptionHandling(
                            denials -> denials.authenticationEntryPoint(new HttpStatusEntryPoint(HttpStatus.GONE)))
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/private")
                            .authenticated()
                            .anyRequest()
                            .permitAll())
                    .build();
        }
    }

    @RestController
    static class BasicLogin {
        @Bean
        UserDetailsService users() {
            return name ->
                    User.withUsername(name).password("{noop}pw").roles("buyer").build();
        }

        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            return http.httpBasic(Customizer.withDefaults()).build();
        }

        @GetMapping("/who")
        public String who() {
            GuardUser user = GuardContext.currentUser();
            return user.id() + " " + user.roles();
        }

        @GetMapping("/limited")
        @RateLimiter(key = "#{user.id}", capacity = 1, rate = 1, period = "1d")
        public void limited() {}

        @GetMapping("/buy")
        @SeckillGate(key = "sale")
        public void buy() {}
    }

    @Test
    void aGuardTokenIsAnAuthenticationThatPreAuthorizeJudges() {
        assertThat(as(bridged, "ann", "admin").get("/report").body()).isEqualTo("ann [admin]");
        assertThat(outcome(as(bridged, "ann", "user").get("/report"))).isEqualTo("403 forbidden");
    }

    @Test
    void whatTheChainDeniesIsAGuardRefusal() {
        Http replaced = as(bridged, "ann");
        assertThat(outcome(bridged.http().post("/login/ann"))).isEqualTo("200");

        assertThat(outcome(bridged.http().get("/private"))).isEqualTo("401 login_required");
        assertThat(outcome(replaced.get("/private"))).isEqualTo("401 session_replaced");
    }

    @Test
    void noHttpSessionOutlivesALogout() {
        Http user = as(bridged, "ann");
        Http.Response response = user.get("/later");

        assertThat(response.body()).isEqualTo("done");
        assertThat(response.header("Set-Cookie")).isNull();
        assertThat(outcome(user.post("/logout"))).isEqualTo("200");
        assertThat(outcome(user.get("/private"))).isEqualTo("401 session_ended");
    }

    @Test
    void theChainsOwnEntryPointAnswersUnlessRedisIsDown() {
        try (RedisServer redis = RedisServer.start();
                WebApp app = secured(Accounts.app(OwnEntryPoint.class, Reports.class))
                        .withRedis(redis, "guard:")
                        .with("guard.auth.mode=annotated", "guard.redis.timeout=2s")
                        .start()) {
            Http user = as(app, "ann", "admin");
            assertThat(app.http().get("/private").status()).isEqualTo(410);

            redis.kill();

            assertThat(List.of("/private", "/report", "/timetable"))
                    .map(path -> outcome(user.get(path)))
                    .containsExactly("503 store_unavailable", "503 store_unavailable", "200");
            assertThat(outcome(user.post("/logout"))).isEqualTo("503 store_unavailable");
        }
    }

    @Configuration(proxyBeanMethods = false)
    static class PermitsNothing {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/gone")
                            .permitAll()
                            .anyRequest()
                            .authenticated())
                    .build();
        }

        @Bean
        PrincipalMapper principals() {
            return user -> {
                throw new DataAccessResourceFailureException("The user table is down");
            };
        }
    }

    @Test
    void anErrorKeepsItsStatusAlthoughTheChainDeniesTheErrorPage() {
        try (WebApp app = secured(Accounts.app(PermitsNothing.class))
                .with("guard.auth.mode=annotated", "logging.level.root=off")
                .start()) {
            assertThat(as(app, "ann").get("/private").status()).isEqualTo(500);
            assertThat(app.http().get("/gone").status()).isEqualTo(404);
        }
    }

    @Test
    void theChainOverrulesAllowAnonymousAndTheRefusalSaysSo() {
        Http replaced = as(bridged, "ann");
        as(bridged, "ann");

        assertThat(List.of(bridged.http(), replaced))
                .map(caller -> caller.get("/timetable"))
                .allMatch(refused -> refused.json().path("reason").asText().contains("filter chain does not permit"))
                .map(Accounts::outcome)
                .containsExactly("401 login_required", "401 session_replaced");
        assertThat(bridged.http().get("/private").json().has("reason")).isFalse();
    }

    @Test
    void withGuardsLoginOffTheUserIsTheServletPrincipal() {
        try (WebApp app = secured(WebApp.of(BasicLogin.class))
                .with("guard.gate.cooldown=0s")
                .withDatabase("jdbc:h2:mem:principals")
                .start()) {
            Http ann = basic(app, "ann");

            assertThat(ann.get("/who").body()).isEqualTo("ann [buyer]");
            assertThat(outcome(app.http().get("/who"))).isEqualTo("401 login_required");
            assertThat(List.of(ann, ann, basic(app, "bob")))
                    .map(user -> outcome(user.get("/limited")))
                    .containsExactly("200", "429 rate_limited", "200");

            app.bean(Gates.class).open(GateSpec.of("sale", 10).perMemberLimit(1));
            assertThat(List.of(ann, ann, basic(app, "bob"), app.http()))
                    .map(user -> outcome(user.get("/buy")))
                    .containsExactly("200", "409 gate_member_limit", "200", "401 login_required");
        }
    }

    private static Http basic(WebApp app, String name) {
        return app.http().header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(name, "pw", UTF_8));
    }

    @Test
    void theBridgeWithoutASecretStopsStartUp() {
        assertThatThrownBy(secured(WebApp.of(SecurityRecipe.class)).with("logging.level.root=off")::start)
                .hasStackTraceContaining("uses GuardSecurity, but the login is off");
    }
}
