package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.routes.RouteTable;
import dev.guard.spring.internal.servlet.MvcRoutes;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.LoginPathsCheck;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.SessionProperties;
import dev.guard.spring.session.internal.WebAccounts;
import dev.guard.spring.testing.WebApp;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

class PathSetupTest {
    private static WebApp app;

    @RestController
    static class Routes {
        @GetMapping({"/search", "/search/{what}", "/trains/{code:[A-Z]\\d{1,4}}/seats", "/v3/api-docs", "/车票", "/a,b"})
        void read() {}

        @PostMapping("/login")
        void login() {}

        @Bean
        static RouterFunction<ServerResponse> functional() {
            return RouterFunctions.route()
                    .PUT("/fn/{id}", request -> ServerResponse.ok().build())
                    .build();
        }
    }

    @BeforeAll
    static void start() {
        app = shop().start();
    }

    private static WebApp shop() {
        return WebApp.of(Routes.class)
                .with(
                        "server.servlet.context-path=/shop",
                        "spring.web.resources.static-locations=classpath:/dev/guard/spring/session/static/",
                        "guard.auth.secret=" + "s".repeat(32));
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    /** Starts a context with these settings over the running application's routes, and throws its failure. */
    private static void startWith(Map<String, Object> settings) throws Throwable {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        new WebApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withBean("shop", MvcRoutes.class, () -> new MvcRoutes(app.context()), shop -> shop.setPrimary(true))
                .withPropertyValues("guard.store=memory", "server.servlet.context-path=/shop")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource("exact", settings)))
                .run(context -> failure.set(context.getStartupFailure()));
        if (failure.get() != null) {
            throw failure.get();
        }
    }

    private static void limit(String pattern, String... methods) throws Throwable {
        startWith(Map.of(
                "guard.rate-limit.limits.s.paths[0]",
                pattern,
                "guard.rate-limit.limits.s.methods",
                String.join(",", methods),
                "guard.rate-limit.limits.s.capacity",
                1,
                "guard.rate-limit.limits.s.rate",
                1));
    }

    private static void open(String pattern) {
        SessionProperties defaults = new SessionProperties();
        defaults.setPublicPaths(List.of(pattern));
        SetupMistakes mistakes = new SetupMistakes();
        WebAccounts accounts = new AuthSettings(
                        app.bean(GuardAuthProperties.class), defaults, new StandardEnvironment(), mistakes)
                .webAccounts();

        new LoginPathsCheck(accounts, app.bean(LoginRules.class), new RouteTable(app.context()), mistakes).run();

        mistakes.judge().ifPresent(found -> {
            throw found;
        });
    }

    @Test
    void oneFailedStartNamesTheMistakeInEveryList() {
        WebApp wrong = shop().with(
                        "guard.auth.public-paths=/login，/search",
                        "guard.auth.query.paths=/shop/search",
                        "guard.rate-limit.limits.s.paths=/serach/**",
                        "guard.rate-limit.limits.s.capacity=1",
                        "guard.rate-limit.limits.s.rate=1");

        assertThatThrownBy(wrong::start)
                .hasMessageContainingAll(
                        "guard.auth.public-paths has",
                        "guard.auth.query.paths has '/shop/search'",
                        "guard.rate-limit.limits.s.paths has '/serach/**'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', quoteCharacter = '`', textBlock = """
            /a/**，/b/**              ! U+FF0C FULLWIDTH COMMA
            /search/**，/login        ! an entry of its own
            /search,/login            ! an entry of its own
            /search;/login            ! an entry of its own
            /search /login            ! U+0020 SPACE
            GET /search               ! U+0020 SPACE
            /search # all searches    ! the comment
            /search\u00a0             ! NO-BREAK SPACE
            /sea\u200brch             ! ZERO WIDTH SPACE
            /search/＊＊              ! the ASCII sign
            [/search                  ! no brackets or quotes
            "/search"                 ! no brackets or quotes
            /search/.*                ! not a regular expression
            .*                        ! not a regular expression
            ^/search$                 ! not a regular expression
            http://localhost/search   ! the scheme and the host
            /search?q=*               ! the query string
            /%E8%BD%A6                ! the decoded path
            //search                  ! one slash
            ${OPEN_PATH}              ! placeholder
            /shop/search/**           ! Write /search/**: a pattern leaves out the context path
            """)
    void aSlipInAnyListStopsStartUpWithItsCure(String pattern, String cure) {
        assertThatThrownBy(() -> limit(pattern))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(cure);
        assertThatThrownBy(() -> open(pattern))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(cure);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/**",
                "/",
                "search",
                " /search/** ",
                "/search/tea",
                "/*/tea",
                "/sea?ch",
                "/trains/G1/*",
                "/trains/{c:[A-Z]{1,2}\\d+}/**",
                "/{*rest}",
                "/车票",
                "/a,b",
                "/fn/7",
                "/report.txt",
                "/open/**",
                "/open/*.txt"
            })
    void aPatternThatSomeRouteOrFileFitsIsNoMistake(String pattern) {
        assertThatCode(() -> limit(pattern)).doesNotThrowAnyException();
        assertThatCode(() -> open(pattern)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/h2-console/**", "/favicon.ico", "/v2/api-docs", "/missing.txt"})
    void aPathThatIsSimplyNotServedMattersOnlyForALimit(String pattern) {
        assertThatThrownBy(() -> limit(pattern)).hasMessageContaining("matches no route, so it limits nothing");
        assertThatCode(() -> open(pattern)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '!', textBlock = """
            /serach/**                ! The nearest route is /search
            /Login                    ! The nearest route is /login
            /login/                   ! The nearest route is /login
            /trains                   ! A final /** covers everything below
            """)
    void aNearMissStopsALimitButAPublicPathMayRightlyLookLikeOne(String pattern, String cure) {
        assertThatThrownBy(() -> limit(pattern)).hasMessageContaining(cure);
        assertThatCode(() -> open(pattern)).doesNotThrowAnyException();
    }

    @Test
    void aLimitMustMatchTheRoutesMethodAndVariablesToo() {
        assertThatThrownBy(() -> limit("/login", "get")).hasMessageContaining("no route for [GET, HEAD]");
        assertThatThrownBy(() -> limit("/trains/seven/seats")).hasMessageContaining("matches no route");
        assertThatCode(() -> limit("/search", "HEAD")).doesNotThrowAnyException();
    }

    @Test
    void noRouteIsMissedWhereNotAllCanBeListed() {
        WebApplicationContextRunner other = new WebApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withConfiguration(AutoConfigurations.of(WebMvcAutoConfiguration.class))
                .withPropertyValues(
                        "guard.store=memory",
                        "guard.rate-limit.limits.s.paths=/other",
                        "guard.rate-limit.limits.s.capacity=1",
                        "guard.rate-limit.limits.s.rate=1");

        other.run(context -> assertThat(context).hasFailed());
        other.withPropertyValues("guard.rate-limit.ignore-unmatched-names=true")
                .run(context -> assertThat(context).hasNotFailed());
        other.withBean("own", HandlerMapping.class, () -> request -> null)
                .run(context -> assertThat(context).hasNotFailed());
    }
}
