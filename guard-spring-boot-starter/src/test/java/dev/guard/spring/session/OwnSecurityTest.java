package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.as;
import static dev.guard.spring.session.Accounts.outcome;
import static dev.guard.spring.session.Accounts.token;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration;
import org.springframework.context.MessageSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.StaticMessageSource;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.ProviderManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.authentication.dao.DaoAuthenticationProvider;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.AuthenticationEntryPoint;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.LocaleResolver;
import org.springframework.web.servlet.i18n.CookieLocaleResolver;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The bridge in chains with their own logout, entry point, locale, principal and password login. */
class OwnSecurityTest {

    private static final List<String> leavers = new CopyOnWriteArrayList<>();

    @AutoClose
    private static final WebApp app = Accounts.app(Chains.class, Users.class, Routes.class, Principals.class)
            .withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class)
            .with("guard.auth.mode=annotated", "guard.auth.cookie.enabled=true", "guard.auth.refresh.enabled=true")
            .start();

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class Chains {

        @Bean
        @Order(1)
        SecurityFilterChain ownEntryPoint(HttpSecurity http) throws Exception {
            AuthenticationEntryPoint entryPoint = (request, response, denial) -> {
                String code = denial.getCause() instanceof GuardException refusal ? refusal.code() : "login_required";
                response.setStatus(401);
                response.setContentType("text/plain;charset=UTF-8");
                response.getWriter().print(code + ": " + denial.getMessage());
            };
            return http.securityMatcher("/own/**")
                    .with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .logout(logout -> logout.disable())
                    .exceptionHandling(denials -> denials.authenticationEntryPoint(entryPoint))
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/own/method")
                            .permitAll()
                            .anyRequest()
                            .authenticated())
                    .build();
        }

        /** It has no bridge. */
        @Bean
        @Order(2)
        SecurityFilterChain passwords(HttpSecurity http) throws Exception {
            return http.securityMatcher("/password/**")
                    .csrf(csrf -> csrf.disable())
                    .httpBasic(Customizer.withDefaults())
                    .formLogin(form -> form.loginProcessingUrl("/password/form")
                            .failureHandler((request, response, failure) -> {
                                response.setContentType("text/plain;charset=UTF-8");
                                response.getWriter().print(failure.getMessage());
                            }))
                    .build();
        }

        @Bean
        @Order(3)
        SecurityFilterChain rest(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .logout(logout -> logout.addLogoutHandler(
                            (request, response, who) -> leavers.add(who == null ? "nobody" : who.getName())))
                    .authorizeHttpRequests(routes -> routes.anyRequest().authenticated())
                    .build();
        }

        @Bean
        LocaleResolver localeResolver() {
            return new CookieLocaleResolver("lang");
        }

        @Bean
        MessageSource messageSource() {
            StaticMessageSource messages = new StaticMessageSource();
            messages.addMessage("login.slowly", Locale.FRENCH, "Doucement.");
            return messages;
        }
    }

    static class Principals {
        @Bean
        PrincipalMapper principals(UserDetailsService users) {
            return user -> users.loadUserByUsername(user.id());
        }
    }

    static class Users implements UserDetailsService {

        @Override
        @RateLimiter(
                name = "plain",
                key = "#name",
                condition = "#name.startsWith('plain')",
                capacity = 1,
                rate = 1,
                period = "1h")
        @RateLimiter(
                name = "worded",
                key = "#name",
                condition = "#name.startsWith('worded')",
                capacity = 1,
                rate = 1,
                period = "1h",
                message = "login.slowly")
        public UserDetails loadUserByUsername(String name) {
            if (name.equals("deleted")) {
                throw new UsernameNotFoundException(name);
            }
            return User.withUsername(name)
                    .password("{noop}pw")
                    .authorities("order:refund")
                    .disabled(name.equals("disabled"))
                    .build();
        }
    }

    @RestController
    static class Routes {

        private final AuthenticationManager passwords;

        Routes(UserDetailsService users) {
            passwords = new ProviderManager(new DaoAuthenticationProvider(users));
        }

        @GetMapping({"/own/route", "/password/basic"})
        void route() {}

        @GetMapping("/own/method")
        @PreAuthorize("hasAuthority('order:refund') and hasRole('clerk')")
        public String refund(@AuthenticationPrincipal User principal) {
            return principal.getUsername() + " " + GuardContext.currentUser().roles();
        }

        @GetMapping({"/leave", "/own/leave"})
        void leave(HttpServletRequest request) throws ServletException {
            request.logout();
        }

        /** The pool's thread gets the request's context, and no {@code SecurityContext}. */
        @GetMapping("/password/pooled")
        String onAPool() {
            RequestAttributes context = RequestContextHolder.getRequestAttributes();
            return CompletableFuture.supplyAsync(() -> {
                        RequestContextHolder.setRequestAttributes(context);
                        try {
                            return GuardContext.currentUser().id();
                        } finally {
                            RequestContextHolder.resetRequestAttributes();
                        }
                    })
                    .join();
        }

        @PostMapping("/password/json")
        void logIn(String username) {
            passwords.authenticate(new UsernamePasswordAuthenticationToken(username, "pw"));
        }

        @GetMapping("/events")
        SseEmitter events(GuardUser user) throws IOException {
            SseEmitter emitter = new SseEmitter();
            emitter.send("first");
            CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(() -> {
                app.bean(Sessions.class).kick(user.id());
                emitter.complete();
            });
            return emitter;
        }
    }

    @Test
    void springSecuritysLogoutEndsTheSessionAndClearsTheCookie() {
        Http browser = app.http().header("Cookie", "guard_token=" + token(app, "ann"));
        Http.Response logout = browser.post("/logout");

        assertThat(logout.status()).isEqualTo(302);
        assertThat(logout.header("Set-Cookie")).startsWith("guard_token=;");
        assertThat(leavers).contains("ann");
        assertThat(outcome(browser.get("/private"))).isEqualTo("401 session_ended");
        assertThat(browser.post("/logout").status()).as("once more").isEqualTo(302);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/leave", "/own/leave"})
    void soDoesTheServletApisLogout(String path) {
        Http user = as(app, "bob");

        assertThat(outcome(user.get(path))).isEqualTo("200");
        assertThat(outcome(user.get("/private"))).isEqualTo("401 session_ended");
    }

    @Test
    void aLogoutWithAnExpiredTokenThatCanStillBeRefreshedIsRefused() {
        try (WebApp brief = Accounts.app(SecurityRecipe.class)
                .withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class)
                .with("guard.auth.refresh.enabled=true", "guard.auth.refresh.access-token-ttl=1s")
                .start()) {
            Http user = as(brief, "gus");
            await().until(() -> user.get("/private").status() == 401);

            assertThat(outcome(user.post("/logout"))).isEqualTo("401 token_expired");
        }
    }

    @Test
    void aLogoutThatAnotherSiteSendsIsRefusedRatherThanCalledDone() {
        Http browser = app.http().header("Cookie", "guard_token=" + token(app, "cat"));

        assertThat(outcome(browser.header("Sec-Fetch-Site", "cross-site").post("/logout")))
                .isEqualTo("403 forbidden");
        assertThat(outcome(browser.get("/private"))).isEqualTo("200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/own/route", "/own/method"})
    void anEntryPointGetsTheRefusalAsTheCauseAndItsTextAsTheMessage(String path) {
        Http replaced = as(app, "dan");
        as(app, "dan");

        assertThat(replaced.get(path).body()).isEqualTo("session_replaced: Your account has logged in somewhere else.");
        assertThat(app.http().header("Cookie", "lang=zh").get(path).body()).isEqualTo("login_required: 请先登录。");
    }

    @ParameterizedTest
    @CsvSource({"lang=zh-CN, 请先登录。", "lang=!, Please log in."})
    void aDenialInTheChainIsInTheLanguageOfTheApplicationsResolver(String cookie, String text) {
        Http.Response denial = app.http()
                .header("Accept-Language", "en")
                .header("Cookie", cookie)
                .get("/private");

        assertThat(denial.json().path("detail").asText()).isEqualTo(text);
    }

    @Test
    void oneBeanGivesTheApplicationItsOwnPrincipalAndAuthorities() {
        assertThat(as(app, "eve", "clerk").get("/own/method").body()).isEqualTo("eve [clerk]");
        assertThat(outcome(as(app, "eve").get("/own/method"))).isEqualTo("403 forbidden");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "disabled"})
    void aUserWhomTheMapperRejectsIsNotLoggedInAndCanStillLogOut(String name) {
        Http user = as(app, name);
        assertThat(outcome(user.get("/private"))).isEqualTo("401 session_revoked");

        assertThat(user.post("/logout").status()).isEqualTo(302);
        assertThat(outcome(user.get("/private"))).isEqualTo("401 session_ended");
    }

    @Test
    void springSecuritysOwnUserIsKnownOnAThreadThatHasTheRequestsContext() {
        Http basic = app.http().header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("hal", "pw", UTF_8));

        assertThat(basic.get("/password/pooled").body()).isEqualTo("hal");
    }

    @Test
    void aStreamEndsInOrderAlthoughItsSessionEndedMeanwhile() {
        assertThat(as(app, "fay").get("/events").body()).isEqualTo("data:first\n\n");
    }

    @ParameterizedTest
    @CsvSource({"plainForm, Too many requests. Please try again later.", "wordedForm, Doucement."})
    void aLoginPageShowsARefusalAsReadableText(String name, String text) {
        Http browser = app.http().header("Cookie", "lang=fr");
        browser.post("/password/form?password=wrong&username=" + name);

        assertThat(browser.post("/password/form?password=wrong&username=" + name)
                        .body())
                .isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Basic", "Script", "Json"})
    void aLimitOnTheUserDetailsServiceIsA429(String kind) {
        String name = "plain" + kind;
        Http basic = app.http().header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth(name, "pw", UTF_8));
        Supplier<Http.Response> login = switch (kind) {
            case "Basic" -> () -> basic.get("/password/basic");
            case "Script" ->
                () -> basic.header("X-Requested-With", "XMLHttpRequest").get("/password/basic");
            default -> () -> app.http().post("/password/json?username=" + name);
        };
        assertThat(outcome(login.get())).isEqualTo("200");
        Http.Response refused = login.get();

        assertThat(outcome(refused)).isEqualTo("429 rate_limited");
        assertThat(refused.headers().map()).containsKey("Retry-After").doesNotContainKey("WWW-Authenticate");
    }
}
