package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.servlet.MvcRoutes;
import dev.guard.spring.testing.WebApp;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

@ExtendWith(OutputCaptureExtension.class)
class PathSetupTest {
    private static WebApp app;
    private static String startUpLog;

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
    static void start(CapturedOutput output) {
        app = WebApp.of(Routes.class)
                .with(
                        "server.servlet.context-path=/shop",
                        "spring.web.resources.static-locations=classpath:/dev/guard/spring/session/static/")
                .with(
                        "guard.auth.secret=" + "s".repeat(32),
                        "guard.auth.public-paths=/login，/search",
                        "guard.auth.query.paths=/shop/search")
                .with(
                        "guard.rate-limit.limits.s.paths=/serach/**",
                        "guard.rate-limit.limits.s.capacity=1",
                        "guard.rate-limit.limits.s.rate=1")
                .start();
        startUpLog = output.getAll();
        app.context()
                .getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("strict", Map.of("guard.strict", true)));
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static void limit(String pattern, String... methods) {
        new PathCheck(app.context(), false).ofLimit("paths", List.of(pattern), List.of(methods));
    }

    private static void open(String... patterns) {
        new PathCheck(app.context(), false).ofExceptions("paths", List.of(patterns));
    }

    @Test
    void everyListIsCheckedAndTheApplicationStarts() {
        assertThat(startUpLog)
                .containsOnlyOnce("guard.auth.public-paths has")
                .containsOnlyOnce("guard.auth.query.paths has '/shop/search'")
                .containsOnlyOnce("guard.rate-limit.limits.s.paths has '/serach/**'");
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
            ${OPEN_PATH}              ! the placeholder
            /shop/search/**           ! Write /search/**: a pattern leaves out the context path
            /serach/**                ! The nearest route is /search
            /Login                    ! The nearest route is /login
            /login/                   ! The nearest route is /login
            /trains                   ! A final /** covers everything below
            """)
    void aSlipInAnyListWarnsWithItsCure(String pattern, String cure) {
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
    void aPatternThatSomeRouteOrFileFitsDoesNotWarn(String pattern) {
        assertThatCode(() -> limit(pattern)).doesNotThrowAnyException();
        assertThatCode(() -> open(pattern)).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/h2-console/**", "/favicon.ico", "/v2/api-docs", "/missing.txt"})
    void aPathThatIsSimplyNotServedMattersOnlyForALimit(String pattern) {
        assertThatThrownBy(() -> limit(pattern)).hasMessageContaining("matches no route, so it limits nothing");
        assertThatCode(() -> open(pattern, "/v3/api-docs")).doesNotThrowAnyException();
    }

    @Test
    void aLimitMustMatchTheRoutesMethodAndVariablesToo() {
        assertThatThrownBy(() -> limit("/login", "get")).hasMessageContaining("no route for [GET]");
        assertThatThrownBy(() -> limit("/trains/seven/seats")).hasMessageContaining("matches no route");
        assertThatCode(() -> limit("/search", "HEAD")).doesNotThrowAnyException();
    }

    @Test
    void noRouteIsMissedWhereNotAllCanBeListed() {
        assertThatCode(() -> new PathCheck(app.context(), true).ofLimit("paths", List.of("/other"), List.of()))
                .doesNotThrowAnyException();

        try (GenericApplicationContext child = new GenericApplicationContext(app.context())) {
            child.registerBean(HandlerMapping.class, () -> request -> null);
            child.registerBean(MvcRoutes.class, () -> new MvcRoutes(child));
            child.refresh();

            assertThatCode(() -> new PathCheck(child, false).ofLimit("paths", List.of("/other"), List.of()))
                    .doesNotThrowAnyException();
        }
    }
}
