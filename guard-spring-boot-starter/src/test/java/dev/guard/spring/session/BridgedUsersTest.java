package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.PermissionSource;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.RequireService;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.test.GuardServiceTokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.Serializable;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.authentication.InternalAuthenticationServiceException;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.logout.HttpStatusReturningLogoutSuccessHandler;
import org.springframework.util.SerializationUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.ServletRequestHandledEvent;
import org.springframework.web.servlet.ModelAndView;

/** The bridge with the manual's mapper and permissions, which both need the application's row for the user. */
class BridgedUsersTest {

    private static final Queue<String> loads = new ConcurrentLinkedQueue<>();
    private static final Queue<String> namesInEvents = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger running = new AtomicInteger();

    @AutoClose
    private static final WebApp app = WebApp.of(
                    Chain.class, Recipe.class, Users.class, Routes.class, Office.class, CatchAll.class)
            .withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class)
            .with(Accounts.SECRET, "guard.auth.mode=annotated", "guard.auth.cookie.enabled=true")
            .with("guard.auth.accounts.staff.token-ttl=1h", "guard.auth.accounts.partner.token-ttl=1h")
            .with("guard.auth.accounts.staff.paths=/open/office/**")
            .with("spring.web.resources.static-locations=classpath:/dev/guard/spring/")
            .start();

    record AppUser(String name, List<String> permissions) implements Serializable {}

    static class Users {
        @Nullable
        AppUser find(String account, String id) {
            loads.add(account + " " + id);
            // As an interceptor of queries does.
            Authentication caller = SecurityContextHolder.getContext().getAuthentication();
            assertThat(caller).isNull();
            if (id.equals("broken")) {
                throw new InternalAuthenticationServiceException("The database is down");
            }
            return id.equals("gone")
                    ? null
                    : new AppUser(account + " " + id, account.equals("staff") ? List.of("order：*:list") : List.of());
        }
    }

    static class Recipe {
        @Bean
        PrincipalMapper principals(Users users) {
            return user -> users.find(user.account(), user.id());
        }

        @Bean
        PermissionSource permissions(PrincipalMapper principals) {
            return user ->
                    GuardSecurity.principalOf(user, principals) instanceof AppUser row ? row.permissions() : List.of();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    static class Chain {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .csrf(csrf -> csrf.disable())
                    .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                    .logout(logout -> logout.logoutSuccessHandler(new HttpStatusReturningLogoutSuccessHandler()))
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/open/**", "/*.class", "/error")
                            .permitAll()
                            .anyRequest()
                            .authenticated())
                    .build();
        }

        @Bean
        @Primary
        PermissionSource withAMissingRow(@Qualifier("permissions") PermissionSource manual) {
            return user -> {
                if (user.id().equals("unlisted")) {
                    throw new UsernameNotFoundException(user.id());
                }
                return manual.permissionsOf(user);
            };
        }

        @Bean
        ApplicationListener<ServletRequestHandledEvent> handled() {
            return event -> namesInEvents.add(String.valueOf(event.getUserName()));
        }

        /** A client has its answer before the filters have returned, and they might still load the user. */
        @Bean
        FilterRegistrationBean<Filter> counter() {
            FilterRegistrationBean<Filter> first = new FilterRegistrationBean<>((request, response, chain) -> {
                running.incrementAndGet();
                try {
                    chain.doFilter(request, response);
                } finally {
                    running.decrementAndGet();
                }
            });
            first.setOrder(Ordered.HIGHEST_PRECEDENCE);
            return first;
        }
    }

    @RestController
    static class Routes {
        private final PermissionSource source;

        Routes(PermissionSource source) {
            this.source = source;
        }

        @GetMapping({"/open/hours", "/private"})
        public String hours() {
            return "9 to 5";
        }

        @GetMapping("/open/user")
        public String user(Optional<GuardUser> user, @AuthenticationPrincipal @Nullable AppUser row) {
            return user.map(GuardUser::qualifiedId).orElse("nobody") + ", " + (row == null ? "no row" : row.name());
        }

        @GetMapping("/open/principal")
        public String principal(@Nullable Principal principal) {
            return principal == null ? "nobody" : principal.getName();
        }

        @GetMapping({"/open/attribute", "/open/office/attribute"})
        public String attribute(@RequestAttribute Optional<String> userId) {
            return userId.orElse("nobody");
        }

        @GetMapping("/open/required")
        @RequireLogin
        public String required() {
            return "in";
        }

        @GetMapping("/orders")
        @RequireLogin(
                account = {"default", "staff"},
                anyPermission = {"order:open:list", "order:audit"})
        @PreAuthorize("hasAuthority('order:paid:list')")
        public Callable<String> orders(@AuthenticationPrincipal AppUser row, GuardUser user) {
            return () -> row.name() + " " + source.allows(user, "order:late:list") + " "
                    + GuardContext.requiredPermissions().size();
        }

        @GetMapping("/copy")
        @RequireLogin(account = {"default", "staff"})
        public boolean copy(Authentication authentication) {
            return SerializationUtils.clone(authentication)
                    .getAuthorities()
                    .toString()
                    .contains("order:paid:list");
        }

        @GetMapping(path = "/files/shared", params = "all")
        @RequireLogin(account = {"default", "staff"})
        public String shared() {
            return "shared";
        }

        @GetMapping(path = "/files/payroll", params = "all")
        @RequireLogin(account = "staff")
        public String payroll() {
            return "payroll";
        }

        @GetMapping("/report")
        public String ownReport() {
            return "own report";
        }

        @GetMapping(path = "/report", params = "all")
        @RequireLogin(account = "staff")
        public String fullReport() {
            return "full report";
        }

        @GetMapping({"/desk", "/open/desk"})
        @RequireLogin(account = "staff")
        public String desk(@AuthenticationPrincipal AppUser row) {
            return row.name();
        }

        @GetMapping({"/inner", "/open/inner"})
        @RequireService
        public String inner(Optional<GuardUser> user, @AuthenticationPrincipal @Nullable AppUser row) {
            return user(user, row);
        }

        @GetMapping("/open/relayed")
        public boolean hasATokenToRelay() {
            return CurrentRequest.get().token().isPresent();
        }

        @GetMapping("/open/detour")
        public ModelAndView detour() {
            return new ModelAndView("forward:/open/staff-only");
        }

        @GetMapping("/open/detour-to-page")
        public ModelAndView detourToAPage() {
            return new ModelAndView("forward:/open/office/attribute");
        }

        @GetMapping("/open/staff-only")
        @RequireLogin(account = "staff")
        public String staffOnly(@RequestAttribute String userId) {
            return userId;
        }

        @GetMapping("/open/list")
        public String publicList(Optional<GuardUser> user, @AuthenticationPrincipal @Nullable AppUser row) {
            return user(user, row);
        }

        @GetMapping(path = "/open/list", params = "all")
        @RequireLogin(account = "staff")
        public String listByParameter(GuardUser user, @AuthenticationPrincipal AppUser row) {
            return user(Optional.of(user), row);
        }

        @GetMapping(path = "/open/list", headers = "X-All")
        @RequireLogin(account = "staff")
        public String listByHeader(GuardUser user, @AuthenticationPrincipal AppUser row) {
            return user(Optional.of(user), row);
        }

        @GetMapping("/open/forward")
        public ModelAndView forward(@RequestParam String to) {
            return new ModelAndView("forward:" + to);
        }

        @GetMapping("/open/include")
        public void include(@RequestParam String to, HttpServletRequest request, HttpServletResponse response)
                throws Exception {
            request.getRequestDispatcher(to).include(request, response);
        }

        @GetMapping("/open/dispatch")
        public void dispatch(@RequestParam String to, HttpServletRequest request) {
            request.startAsync().dispatch(to);
        }

        @GetMapping("/open/hidden")
        public void hidden() {
            throw new Hidden();
        }

        @GetMapping("/files/{name}")
        public String forCustomers() {
            return "a customer's file";
        }
    }

    @RestController
    @RequireLogin(account = "staff")
    static class Office {
        @GetMapping("/open/paid")
        @PreAuthorize("hasAuthority('order:paid:list')")
        public String paid(GuardUser user, @AuthenticationPrincipal AppUser row) {
            return user.qualifiedId() + ", " + row.name();
        }

        @GetMapping("/open/as-customer-7")
        @PreAuthorize("principal.name == 'default 7'")
        public String asCustomer(GuardUser user) {
            return user.qualifiedId();
        }

        @GetMapping("/open/lobby")
        @AllowAnonymous
        public String lobby(@Nullable Principal principal) {
            return principal == null ? "nobody" : principal.getName();
        }
    }

    @ResponseStatus(HttpStatus.NOT_FOUND)
    static class Hidden extends AccessDeniedException {
        private static final long serialVersionUID = 1L;

        Hidden() {
            super("Not theirs");
        }
    }

    @RestController
    static class CatchAll {
        /** What method security throws in a chain with no anonymous authentication. */
        @GetMapping("/open/no-authentication")
        public void denied() {
            throw new AuthenticationCredentialsNotFoundException("Nobody");
        }

        @ExceptionHandler(Exception.class)
        public String any() {
            return "the catch-all's";
        }
    }

    private static Http withBothLogins() {
        return app.http()
                .header(
                        "Cookie",
                        "guard_token=" + token("default", "7") + "; guard_token_staff=" + token("staff", "3"));
    }

    private static String token(String account, String id) {
        return app.bean(Sessions.class).forAccount(account).login(Login.of(id)).accessToken();
    }

    private static String answer(Http.Response response) {
        return response.status() == 200 ? response.body() : response.code();
    }

    private static Http.Response counted(String account, String id, String path) {
        Http client = app.http().bearer(token(account, id));
        if (path.endsWith("/inner")) {
            client = client.header(GuardServiceTokens.HEADER, GuardServiceTokens.of(app.context(), "orders"));
        }
        loads.clear();
        namesInEvents.clear();
        Http.Response response = client.get(path);
        await().pollInterval(Duration.ofMillis(2)).until(() -> running.get() == 0);
        return response;
    }

    @ParameterizedTest
    @CsvSource({"/GuardContext.class, 200", "/open/hours, 200", "/open/missing, 404"})
    void aRequestInWhichNobodyAsksForTheUserLoadsNone(String path, int status) {
        assertThat(counted("default", "7", path).status()).isEqualTo(status);
        assertThat(loads).isEmpty();
        assertThat(namesInEvents).as("Spring MVC's own events").containsOnly("7");

        assertThat(counted("staff", "7", path).status()).isEqualTo(status);
        assertThat(loads).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            default | 7        | /private        | 9 to 5
            default | 7        | /open/user      | 7, default 7
            default | 7        | /open/principal | 7
            default | 7        | /open/attribute | 7
            default | 7        | /orders         | forbidden
            staff   | 7        | /orders         | staff 7 true 2
            staff   | 7        | /copy           | true
            staff   | gone     | /orders         | session_revoked
            default | unlisted | /private        | session_revoked
            staff   | unlisted | /orders         | session_revoked
            default | unlisted | /open/user      | nobody, no row
            default | gone     | /private        | session_revoked
            default | gone     | /open/required  | session_revoked
            default | gone     | /open/user      | nobody, no row
            default | gone     | /open/principal | nobody
            default | gone     | /open/attribute | nobody
            default | gone     | /open/relayed   | false
            staff   | 7        | /open/user      | account(staff):7, no row
            staff   | 7        | /open/relayed   | true
            staff   | gone     | /open/user      | nobody, no row
            staff   | gone     | /open/relayed   | false
            staff   | 7        | /open/detour    | 7
            staff   | gone     | /open/detour    | session_revoked
            staff   | 7        | /open/detour-to-page | 7
            staff   | gone     | /open/detour-to-page | nobody
            staff   | 7        | /desk           | staff 7
            staff   | gone     | /desk           | session_revoked
            staff   | gone     | /open/desk      | session_revoked
            default | 7        | /inner          | 7, default 7
            staff   | 7        | /inner          | account(staff):7, staff 7
            staff   | gone     | /inner          | session_revoked
            staff   | gone     | /open/inner     | nobody, no row
            """)
    void anyOtherLoadsThemOnceAndKnowsOnlyAUserWhomTheMapperAccepts(
            String account, String id, String path, String expected) {
        assertThat(answer(counted(account, id, path))).isEqualTo(expected);
        assertThat(loads).containsExactly(account + " " + id);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/private", "/open/required", "/open/user"})
    void aMapperThatFailsIsAServerErrorAndNoFailedLogin(String path) {
        assertThat(counted("default", "broken", path).status()).isEqualTo(500);
        assertThat(loads).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open/principal", "/open/attribute"})
    void aPublicRouteIsNeverGivenThePlainIdOfAnotherAccountsUser(String path) {
        assertThat(answer(counted("staff", "7", path))).isEqualTo("nobody");
        assertThat(loads).isEmpty();
    }

    @Test
    void routesThatOnlyAParameterTellsApartEachAdmitTheirOwnAccount() {
        List<String> paths = List.of("/report", "/report?all", "/files/payroll", "/files/payroll?all");

        assertThat(paths)
                .map(path -> answer(counted("default", "7", path)))
                .containsExactly("own report", "token_invalid", "a customer's file", "token_invalid");
        assertThat(paths)
                .map(path -> answer(counted("staff", "7", path)))
                .containsExactly("token_invalid", "full report", "token_invalid", "payroll");
    }

    @Test
    void aBrowserWithTwoLoginsIsTheEmployeeOnTheStaffsRoute() {
        Http both = withBothLogins();

        assertThat(Stream.of("/desk", "/report", "/open/user"))
                .map(path -> answer(both.get(path)))
                .containsExactly("staff 3", "own report", "7, default 7");
    }

    @Test
    void aPublicRouteAdmitsStaffThoughTheirOwnRouteHasTheSamePath() {
        Http clerk = app.http().bearer(token("staff", "3"));

        assertThat(answer(clerk.get("/open/list"))).isEqualTo("account(staff):3, no row");
        assertThat(answer(clerk.header("X-All", "yes").get("/open/list"))).isEqualTo("account(staff):3, staff 3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /open/list                            | 7, default 7
            /open/list?all                        | account(staff):3, staff 3
            /files/payroll                        | a customer's file
            /open/forward?to=/open/user           | 7, default 7
            /open/forward?to=/open/paid           | account(staff):3, staff 3
            /open/forward?to=/open/as-customer-7  | forbidden
            /open/include?to=/open/user           | 7, default 7
            /open/include?to=/open/paid           | account(staff):3, staff 3
            /open/dispatch?to=/open/as-customer-7 | token_invalid
            """)
    void withTwoLoginsSpringSecurityJudgesTheUserWhomTheControllerGets(String path, String expected) {
        assertThat(answer(withBothLogins().get(path))).isEqualTo(expected);
    }

    /** An include cannot set the status, so only the body shows the refusal. */
    @Test
    void anIncludedRouteIsJudgedByItsOwnUser() {
        assertThat(withBothLogins().get("/open/include?to=/open/as-customer-7").code())
                .isEqualTo("forbidden");
    }

    @Test
    void aForwardBringsAGuestToTheirOwnRouteWithAnAuthentication() {
        assertThat(answer(counted("staff", "3", "/open/forward?to=/open/paid"))).isEqualTo("account(staff):3, staff 3");
        assertThat(loads).containsExactly("staff 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open/lobby", "/open/forward?to=/open/lobby"})
    void theStaffsPublicPageNeverTakesACustomerForAnEmployee(String path) {
        assertThat(answer(counted("default", "7", path))).isEqualTo("nobody");
        assertThat(answer(counted("staff", "3", path))).isEqualTo("3");
    }

    @Test
    void aDenialIsKeptFromACatchAllAndFromNoOtherResolver() {
        assertThat(answer(app.http().get("/open/no-authentication"))).isEqualTo("login_required");
        assertThat(counted("default", "7", "/open/hidden").status()).isEqualTo(404);
    }

    @Test
    void theChainLetsAnotherAccountInOnlyToARouteThatNamesIt() {
        Http clerk = app.http().bearer(token("staff", "7"));

        assertThat(Stream.of("/files/shared?all", "/files/shared", "/files/other", "/private"))
                .map(path -> answer(clerk.get(path)))
                .containsExactly("shared", "token_invalid", "token_invalid", "token_invalid");
        assertThat(answer(app.http().bearer(token("partner", "7")).get("/orders")))
                .isEqualTo("token_invalid");
    }

    @ParameterizedTest
    @ValueSource(strings = {"8", "gone"})
    void theChainsLogoutEndsTheSessionOfAnyAccount(String id) {
        Http clerk = app.http().header("Cookie", "guard_token_staff=" + token("staff", id));

        assertThat(clerk.post("/logout").header("Set-Cookie")).startsWith("guard_token_staff=;");
        assertThat(outcome(clerk.get("/orders"))).isEqualTo("401 session_ended");
    }
}
