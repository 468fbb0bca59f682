package dev.guard.spring.session;

import static dev.guard.spring.session.Accounts.as;
import static dev.guard.spring.session.Accounts.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.GuardException;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.actuate.internal.Actuator;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.test.GuardServiceTokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.spring.web.RefusalFormat;
import dev.guard.testing.Http;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.websocket.OnError;
import jakarta.websocket.OnOpen;
import jakarta.websocket.Session;
import jakarta.websocket.server.ServerContainer;
import jakarta.websocket.server.ServerEndpoint;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.autoconfigure.websocket.servlet.WebSocketServletAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.AnnotationConfigWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** What the container serves beside Spring MVC, under a context path. The applications in src/it have the real consoles. */
@SuppressWarnings("removal") // Boot 3 and 4 still serve endpoints that are servlets or controllers
class OtherServletsTest {
    private static final String NO_LOGIN = "401 login_required";
    private static final String PAGE = "https://app.example.com";

    private static WebApp app;
    private static Http anonymous;

    /** Answers every method with its user, or first hands the request on as its parameters say. */
    public static class Console extends HttpServlet {
        private static final long serialVersionUID = 1L;

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
            String how = request.getDispatcherType() == DispatcherType.REQUEST ? request.getParameter("how") : null;
            String to = request.getParameter("to");
            switch (how == null ? "" : how) {
                case "forward" -> request.getRequestDispatcher(to).forward(request, response);
                case "include" -> request.getRequestDispatcher(to).include(request, response);
                case "async" -> request.startAsync().dispatch(to);
                case "fail" -> response.sendError(418);
                case "ask" -> GuardContext.currentUser();
                default -> response.getWriter().print("served " + request.getAttribute("userId"));
            }
        }
    }

    @ServerEndpoint("/chat/{room}")
    public static class Chat {
        @OnOpen
        public void opened(Session session) {}

        @OnError
        public void hungUp(Throwable abruptly) {}
    }

    @RestController
    static class Servlets {
        @Bean
        ServletRegistrationBean<Console> console() {
            return new ServletRegistrationBean<>(
                    new Console(), "/console/*", "/open/*", "/boss/*", "/pool/*", "/feign/*", "*.jsp", "*.do");
        }

        @Bean
        InitializingBean chat(ServletContext container) {
            return () ->
                    ((ServerContainer) container.getAttribute(ServerContainer.class.getName())).addEndpoint(Chat.class);
        }

        /** As many are written: it sets the header, and passes even a preflight on. */
        @Bean
        Filter cors() {
            return (request, response, chain) -> {
                if (PAGE.equals(((HttpServletRequest) request).getHeader("Origin"))) {
                    ((HttpServletResponse) response).setHeader("Access-Control-Allow-Origin", PAGE);
                }
                chain.doFilter(request, response);
            };
        }

        @Bean
        RefusalFormat envelope() {
            return (refusal, message, request) ->
                    ResponseEntity.status(refusal.status()).body(Map.of("code", refusal.code(), "own", true));
        }

        /** A single-page application's catch-all, which must not open the WebSocket that shares its path. */
        @GetMapping("/chat/{page}")
        @AllowAnonymous
        String page() {
            return "page";
        }

        @GetMapping("/view")
        @AllowAnonymous
        ModelAndView view(@RequestParam String to) {
            return new ModelAndView("forward:" + to);
        }
    }

    @org.springframework.boot.actuate.endpoint.web.annotation.ServletEndpoint(id = "jmx")
    static class Jmx implements Supplier<org.springframework.boot.actuate.endpoint.web.EndpointServlet> {
        @Override
        public org.springframework.boot.actuate.endpoint.web.EndpointServlet get() {
            return new org.springframework.boot.actuate.endpoint.web.EndpointServlet(Console.class);
        }
    }

    @org.springframework.boot.actuate.endpoint.web.annotation.RestControllerEndpoint(id = "routes")
    static class RoutesEndpoint {
        @GetMapping("/all")
        String all() {
            return "routes";
        }
    }

    @ControllerAdvice
    static class LoginPage {
        @ExceptionHandler(GuardException.class)
        String toLogin() {
            return "redirect:/login";
        }
    }

    private static WebApp shop(Class<?>... more) {
        return Actuator.app(more)
                .withAutoConfiguration(WebSocketServletAutoConfiguration.class)
                .with(Accounts.SECRET, "management.endpoints.web.exposure.include=health,guard,jmx,routes");
    }

    @BeforeAll
    static void start() {
        app = shop(Servlets.class, Chat.class, Jmx.class, RoutesEndpoint.class)
                .with(
                        "server.servlet.context-path=/shop",
                        "guard.actuator.write-role=ops",
                        "guard.auth.public-paths=/open/**,/chat/lobby",
                        "guard.auth.query.paths=/chat/**",
                        "guard.auth.accounts.staff.paths=/boss/**",
                        "guard.auth.rules[0].paths=/pool/**,/open/secret/**,/chat/board",
                        "guard.auth.rules[0].account=staff",
                        "guard.auth.rules[0].roles=dba",
                        "guard.auth.rules[1].paths=/feign/**",
                        "guard.auth.rules[1].services=orders")
                .start();
        anonymous = app.http();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static String staffToken(String id, String... roles) {
        return app.bean(Sessions.class)
                .forAccount("staff")
                .login(Login.of(id).roles(roles))
                .accessToken();
    }

    private static int handshake(WebApp server, String path) {
        try {
            HttpClient.newHttpClient()
                    .newWebSocketBuilder()
                    .buildAsync(URI.create("ws://127.0.0.1:" + server.port() + path), new WebSocket.Listener() {})
                    .join()
                    .abort();
            return 101;
        } catch (CompletionException failed) {
            return ((WebSocketHandshakeException) failed.getCause())
                    .getResponse()
                    .statusCode();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/console",
                "/console/open/x",
                "/page.jsp",
                "/a/b.do",
                "/open/../console/x",
                "/console/..;/open/x"
            })
    void aServletNeedsALoginAndRefusesInTheApplicationsFormat(String path) {
        Http.Response refused = anonymous.get("/shop" + path);

        assertThat(outcome(refused)).isEqualTo(NO_LOGIN);
        assertThat(refused.json().path("own").asBoolean()).isTrue();
        assertThat(as(app, "ann").get("/shop" + path).body()).isEqualTo("served ann");
    }

    @Test
    void aPublicServletKnowsItsUserAndKeepsItsOwnErrors() {
        assertThat(anonymous.get("/shop/open/50%25-off.png").body()).isEqualTo("served null");
        assertThat(as(app, "ann").get("/shop/open/x").body()).isEqualTo("served ann");
        assertThat(anonymous.get("/shop/open/x?how=fail").json().path("status").asInt())
                .isEqualTo(418);
        assertThat(outcome(anonymous.get("/shop/open/x?how=ask"))).isEqualTo(NO_LOGIN);
    }

    @Test
    void anAccountsPathsMayNameAServlet() {
        Http clerk = anonymous.bearer(staffToken("cy"));

        assertThat(outcome(as(app, "ann").get("/shop/boss/x"))).isEqualTo("401 token_invalid");
        assertThat(clerk.get("/shop/boss/x").body()).isEqualTo("served cy");
        assertThat(outcome(clerk.get("/shop/boss/../console/x"))).isEqualTo("403 forbidden");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/pool/x", "/pool", "/pool;v=1/x", "/%70ool/x", "//pool/x", "/open/secret/x", "/open/SECRET/x"})
    void aRuleHoldsInEverySpellingAndOverAPublicPath(String path) {
        assertThat(List.of(
                        anonymous,
                        as(app, "ann", "dba"),
                        anonymous.bearer(staffToken("cy")),
                        anonymous.bearer(staffToken("di", "dba"))))
                .map(caller -> outcome(caller.get("/shop" + path)))
                .containsExactly(NO_LOGIN, "401 token_invalid", "403 forbidden", "200");
    }

    @Test
    void aRuleForServicesNeedsNoUserAndOpensNothingElse() {
        Http orders = anonymous.header(GuardServiceTokens.HEADER, GuardServiceTokens.of(app.context(), "orders"));

        assertThat(outcome(as(app, "ann").get("/shop/feign/x"))).isEqualTo("401 service_required");
        assertThat(outcome(orders.get("/shop/feign/x"))).isEqualTo("200");
        assertThat(outcome(orders.get("/shop/feign/../console/x"))).isEqualTo(NO_LOGIN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/open/x?how=forward&", "/open/x?how=include&", "/open/x?how=async&", "/view?"})
    void aDispatchMeetsItsTargetsRuleUnlessItRendersAView(String from) {
        assertThat(List.of(
                        "/console/x",
                        "/WEB-INF/../console/x",
                        "/open/secret/page.jsp",
                        "/open/y",
                        "/WEB-INF/login.jsp",
                        "/views/login.jsp"))
                .map(to -> outcome(anonymous.get("/shop" + from + "to=" + to)))
                .containsExactly(NO_LOGIN, NO_LOGIN, NO_LOGIN, "200", "200", "200");
        assertThat(as(app, "ann").get("/shop" + from + "to=/console/x").body()).isEqualTo("served ann");
    }

    @Test
    void aPreflightNeverReachesAClosedServletAndARefusalKeepsItsCorsHeaders() {
        Http preflight = anonymous.header("Access-Control-Request-Method", "GET");
        Http.Response allowed = preflight.header("Origin", PAGE).send("OPTIONS", "/shop/console/x", null);

        assertThat(outcome(
                        preflight.header("Origin", "https://other.example").send("OPTIONS", "/shop/console/x", null)))
                .isEqualTo(NO_LOGIN);
        assertThat(allowed.status() + allowed.body()).isEqualTo("200");
        assertThat(anonymous.header("Origin", PAGE).get("/shop/console/x").header("Access-Control-Allow-Origin"))
                .isEqualTo(PAGE);
    }

    @Test
    void aServerEndpointIsJudgedByItsPath() {
        String member = "?token=" + Accounts.token(app, "ann");

        assertThat(anonymous.get("/shop/chat/tea").body()).isEqualTo("page");
        assertThat(List.of("tea", "tea" + member, "lobby", "board" + member, "board?token=" + staffToken("di", "dba")))
                .map(room -> handshake(app, "/shop/chat/" + room))
                .containsExactly(401, 101, 101, 401, 101);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/jmx/read", "/routes/all", "/guard", ""})
    void everyKindOfEndpointIsForTheWriteRole(String endpoint) {
        assertThat(List.of(anonymous, as(app, "ann"), as(app, "op", "ops")))
                .map(caller -> outcome(caller.get("/shop/actuator" + endpoint)))
                .containsExactly(NO_LOGIN, "403 forbidden", "200");
    }

    @Test
    void theEndpointListsServletsAndWebSockets() {
        assertThat(as(app, "op", "ops").get("/shop/actuator/guard").json().path("routes"))
                .map(route -> route.path("path").asText() + " "
                        + route.path("handler").asText() + " " + route.findValuesAsText("description"))
                .contains(
                        "/pool/** console [role dba]",
                        "/open/** console []",
                        "/feign/** console [orders]",
                        "/chat/{room} ServerEndpoint [any user]");
    }

    static class Annex {
        @Bean
        ServletRegistrationBean<DispatcherServlet> annex() {
            AnnotationConfigWebApplicationContext own = new AnnotationConfigWebApplicationContext();
            own.register(AnnexRoutes.class);
            ServletRegistrationBean<DispatcherServlet> bean =
                    new ServletRegistrationBean<>(new DispatcherServlet(own), "/annex/*");
            bean.setName("annex");
            return bean;
        }
    }

    @RestController
    @EnableWebMvc
    static class AnnexRoutes {
        @GetMapping("/hours")
        @AllowAnonymous
        void hours() {}

        @GetMapping("/staff")
        void staff() {}
    }

    @Test
    void aServletPathASecondDispatcherAndAManagementPortLeaveNothingOpen() {
        try (WebApp other = shop(Servlets.class, Chat.class, Jmx.class, Annex.class, LoginPage.class)
                .with("spring.mvc.servlet.path=/chat", "guard.auth.public-paths=/lobby,/x")
                .with("management.server.port=0", "management.server.address=127.0.0.1")
                .start()) {
            Http management =
                    new Http(other.context().getEnvironment().getRequiredProperty("local.management.port", int.class));

            assertThat(other.http().get("/console/x").header("Location")).endsWith("/login");
            assertThat(List.of("/annex/hours", "/annex/staff"))
                    .map(path -> other.http().get(path).status())
                    .containsExactly(200, 302);
            assertThat(List.of("lobby", "tea"))
                    .map(room -> handshake(other, "/chat/" + room))
                    .containsExactly(101, 302);
            assertThat(management
                            .bearer(Accounts.token(other, "bo"))
                            .get("/actuator/jmx?how=ask")
                            .status())
                    .isEqualTo(200);
            assertThat(management.get("/actuator/jmx/read").status()).isEqualTo(302);
            assertThat(management
                            .bearer(Accounts.token(other, "ann"))
                            .get("/actuator/jmx/read")
                            .body())
                    .isEqualTo("served ann");
        }
    }

    private static WebApplicationContextRunner mock() {
        return new WebApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withPropertyValues(Accounts.SECRET, "guard.store=memory");
    }

    @Test
    void aRuleMustCoverItsServletAlsoInATestWithNoContainer() {
        WebApplicationContextRunner withServlet = mock().withConfiguration(
                        AutoConfigurations.of(WebMvcAutoConfiguration.class))
                .withBean(ServletRegistrationBean.class, () -> new ServletRegistrationBean<>(new Console(), "/pool/*"));

        withServlet
                .withPropertyValues("guard.auth.rules[0].paths=/pool/**")
                .run(context -> assertThat(context).hasNotFailed());
        withServlet
                .withPropertyValues("guard.auth.rules[0].paths=/pool/*", "guard.auth.accounts.staff.paths=/pool/*")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "rules[0].paths has '/pool/*'", "staff.paths has '/pool/*'", "Write /pool/**"));
    }

    @Test
    void whereTheCheckWouldNotBeReachedStartUpStopsUnlessNothingCountsOnIt() {
        WebApplicationContextRunner jersey = mock().withClassLoader(new FilteredClassLoader(DispatcherServlet.class))
                .withPropertyValues("spring.jersey.type=filter");

        jersey.run(context -> assertThat(context)
                .getFailure()
                .hasMessageContainingAll("needs Spring MVC", "Jersey would answer before"));
        jersey.withPropertyValues("guard.auth.mode=annotated")
                .run(context -> assertThat(context).hasNotFailed());
    }
}
