package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.AsyncSessions;
import dev.guard.session.Login;
import dev.guard.session.SessionEvent;
import dev.guard.session.Sessions;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthContributorAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.reactive.ReactiveManagementContextAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.servlet.ServletManagementContextAutoConfiguration;
import org.springframework.context.event.EventListener;

/** What a client sees, whichever web stack the application is on. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HttpContract {
    static final String PAGE = "https://page.example";

    static class Events {
        final Queue<SessionEvent> heard = new ConcurrentLinkedQueue<>();

        @EventListener
        void on(SessionEvent event) {
            heard.add(event);
        }
    }

    WebApp app;
    Http http;

    /**
     * The application with this stack's own part: {@code POST /open/login/{id}}, {@code POST /logout}, and CORS for {@link
     * #PAGE} under {@code /books} and {@code /metered}.
     */
    abstract WebApp with(Class<?>... shared);

    @BeforeAll
    void start() {
        app = with(
                        Library.class,
                        Library.Annex.class,
                        Library.Cellar.class,
                        Library.CatchAll.class,
                        Library.Audit.class,
                        Forms.class,
                        Events.class)
                .withRedis(RedisServer.shared(), "stacks-" + UUID.randomUUID() + ":")
                .withBean(MeterRegistry.class, SimpleMeterRegistry::new)
                .withAutoConfiguration(
                        EndpointAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class,
                        HealthContributorAutoConfiguration.class,
                        HealthEndpointAutoConfiguration.class,
                        ServletManagementContextAutoConfiguration.class,
                        ReactiveManagementContextAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class)
                .with(
                        "guard.auth.secret=0123456789abcdef0123456789abcdef",
                        "guard.auth.public-paths=/open/**,/metered/**",
                        "guard.auth.query.paths=/events",
                        "guard.auth.cookie.enabled=true",
                        "guard.actuator.write-role=admin",
                        "guard.rate-limit.headers=both",
                        "guard.rate-limit.trusted-proxies=127.0.0.1",
                        "management.endpoints.web.exposure.include=health,guard",
                        "management.endpoint.health.show-details=always")
                .with(limit("by-key", "/metered/key", "#{header['X-Key']}"))
                .with(limit("by-user", "/metered/user", "#{user.id}"))
                .with(limit("guesses", "/open/guess/path-*/*", "#{header['X-Key']}"))
                .with("guard.rate-limit.limits.guesses.failures-only=true")
                .with(
                        "guard.rate-limit.limits.lock-path.paths=/open/lock/path/*",
                        "guard.rate-limit.limits.lock-path.key=#{header['X-Key']}",
                        "guard.rate-limit.limits.lock-path.capacity=2",
                        "guard.rate-limit.limits.lock-path.rate=2",
                        "guard.rate-limit.limits.lock-path.lock-for=PT1H",
                        "guard.rate-limit.limits.lock-path.reset-on-success=true")
                .start();
        http = app.http();
    }

    private static String[] limit(String name, String path, String key) {
        return Stream.of("paths=" + path, "key=" + key, "capacity=2", "rate=1", "period=1d")
                .map(setting -> "guard.rate-limit.limits." + name + "." + setting)
                .toArray(String[]::new);
    }

    @AfterAll
    void stop() {
        app.close();
    }

    String tokenOf(String id, String... roles) {
        return app.bean(Sessions.class).login(Login.of(id).roles(roles)).accessToken();
    }

    Http as(String id, String... roles) {
        return http.bearer(tokenOf(id, roles));
    }

    Http withNewKey() {
        return http.header("X-Key", UUID.randomUUID().toString());
    }

    static List<Integer> statuses(int times, Supplier<Http.Response> request) {
        return Stream.generate(request).limit(times).map(Http.Response::status).toList();
    }

    @Test
    void anAnonymousRequestGetsProblemJsonAndAChallenge() {
        Http.Response refused = http.header("Accept", "text/html")
                .header("Accept-Language", "en")
                .get("/books");

        assertThat(refused.status()).isEqualTo(401);
        assertThat(refused.header("Content-Type")).startsWith("application/problem+json");
        assertThat(refused.header("WWW-Authenticate")).isEqualTo("Bearer realm=\"guard\"");
        assertThat(refused.code()).isEqualTo("login_required");
        assertThat(refused.json().path("instance").asText()).isEqualTo("/books");
        assertThat(refused.json().path("detail").asText())
                .matches("\\p{ASCII}+")
                .isNotBlank();
    }

    @Test
    void aRefusalIsInTheRequestsLanguage() {
        assertThat(http.header("Accept-Language", "zh-CN")
                        .get("/books")
                        .json()
                        .path("detail")
                        .asText())
                .contains("登录");
    }

    @Test
    void anUnknownPathNeedsALoginToo() {
        assertThat(http.get("/nothing").status()).isEqualTo(401);
        assertThat(as("lost").get("/nothing").status()).isEqualTo(404);
    }

    @Test
    void aReplacedOrKickedSessionIsRefusedOnItsNextRequest() {
        Http first = as("ann");
        assertThat(first.get("/me").body()).isEqualTo("ann");
        Http second = as("ann");

        assertThat(first.get("/me").code()).isEqualTo("session_replaced");
        assertThat(first.get("/me").header("WWW-Authenticate")).contains("invalid_token");
        app.bean(AsyncSessions.class).kick("ann").join();
        assertThat(second.get("/me").code()).isEqualTo("session_revoked");
    }

    @Test
    void aPublicRouteSeesAUserIfThereIsOneAndIgnoresABadToken() {
        assertThat(as("bob").get("/open/books").body()).isEqualTo("bob");
        assertThat(http.bearer("a.b.c").get("/open/books").body()).isEqualTo("nobody");
        assertThat(http.get("/open/%E4%B9%A6%20a").body()).isEqualTo("nobody");
    }

    @Test
    void annotationsAndAUserParameterBeatThePaths() {
        assertThat(http.post("/hello").body()).isEqualTo("hello");
        assertThat(http.get("/hello").status()).isEqualTo(405);
        assertThat(http.bearer("a.b.c").get("/open/me").code()).isEqualTo("token_invalid");
        assertThat(http.get("/open/admin").code()).isEqualTo("login_required");
        assertThat(as("cy").get("/open/admin").code()).isEqualTo("forbidden");
        assertThat(as("cy", "admin").get("/open/admin").body()).isEqualTo("admin");
    }

    @Test
    void aTokenInTheQueryCountsOnlyOnListedPaths() {
        String query = "?token=" + tokenOf("di");

        assertThat(http.get("/events" + query).body()).isEqualTo("di");
        assertThat(http.get("/books" + query).status()).isEqualTo(401);
    }

    @Test
    void aLoginSetsTheCookieAndALogoutClearsIt() {
        String set = http.post("/open/login/eve").header("Set-Cookie");
        assertThat(set).startsWith("guard_token=ey").contains("HttpOnly");
        String cookie = set.substring(0, set.indexOf(';'));
        Http browser = http.header("Cookie", "guard_token=old.dead.one; " + cookie);

        assertThat(browser.get("/me").body()).isEqualTo("eve");
        assertThat(browser.header("Sec-Fetch-Site", "cross-site")
                        .post("/logout")
                        .code())
                .isEqualTo("forbidden");
        assertThat(browser.post("/logout").header("Set-Cookie"))
                .startsWith("guard_token=;")
                .contains("Max-Age=0");
        assertThat(http.header("Cookie", cookie).get("/me").code()).isEqualTo("session_ended");
        assertThat(app.bean(Events.class).heard)
                .filteredOn(event -> event.userId().equals("eve"))
                .extracting(SessionEvent::type)
                .containsExactly(SessionEvent.Type.LOGIN, SessionEvent.Type.LOGOUT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "mono", "flux", "future"})
    void anAnnotationLimitsByUserAndBody(String kind) {
        Http fay = as("fay");
        Library.Note note = new Library.Note("x");

        Http.Response first = fay.post("/" + kind, note);
        assertThat(first.body()).contains("fay");
        assertThat(first.header("X-RateLimit-Remaining")).isEqualTo("1");
        assertThat(first.header("RateLimit")).startsWith('"' + kind + "\";r=1");
        assertThat(fay.post("/" + kind, "{broken").header("X-RateLimit-Remaining"))
                .isNull();
        assertThat(fay.post("/" + kind, note).status()).isEqualTo(200);

        Http.Response refused = fay.post("/" + kind, note);
        assertThat(refused.status()).isEqualTo(429);
        assertThat(refused.json().path("detail").asText()).isEqualTo("Slow down");
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(86_000L, 86_400L);
        assertThat(refused.header("X-RateLimit-Remaining")).isEqualTo("0");

        assertThat(fay.post("/" + kind, new Library.Note("y")).status()).isEqualTo(200);
        assertThat(as("gus").post("/" + kind, note).body()).contains("gus");
        assertThat(app.bean(Library.Audit.class).seen).filteredOn(kind::equals).hasSize(4);
        assertThat(decisions("ratelimit", kind, "rate_limited")).isEqualTo(1);
    }

    private double decisions(String feature, String name, String outcome) {
        return app.bean(MeterRegistry.class).getMeters().stream()
                .filter(meter -> meter.getId().getTags().stream()
                        .map(tag -> tag.getValue())
                        .toList()
                        .containsAll(List.of(feature, name, outcome)))
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }

    @Test
    void aRefusedRequestIsCountedOnce() {
        double before = decisions("session", "access", "login_required");
        http.get("/books");
        http.get("/open/me");

        assertThat(decisions("session", "access", "login_required")).isEqualTo(before + 2);
    }

    @Test
    void theAddressIsTheLastThatNoTrustedProxyHas() {
        assertThat(Stream.of("1.1.1.1, 203.0.113.7", "2.2.2.2, 203.0.113.7", "203.0.113.8")
                        .map(hops -> http.header("X-Forwarded-For", hops)
                                .get("/open/by/address")
                                .status()))
                .containsExactly(200, 429, 200);
    }

    @Test
    void pathsAreLimitedByHeaderAndByUser() {
        Http keyed = withNewKey();
        Http hal = as("hal");

        assertThat(statuses(3, () -> keyed.get("/metered/key"))).containsExactly(200, 200, 429);
        assertThat(statuses(3, () -> hal.get("/metered/user"))).containsExactly(200, 200, 429);
        assertThat(http.get("/metered/user").code()).isEqualTo("login_required");
        assertThat(http.get("/metered/key").code()).isEqualTo("invalid_request");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mono", "plain", "path-mono", "path-plain"})
    void aLimitOnFailuresCountsErrorStatusesAndExceptionsThatAreAnsweredWith200(String kind) {
        Http guesser = withNewKey();
        String path = "/open/guess/" + kind + "/";

        assertThat(guesser.get(path + "status").status()).isEqualTo(403);
        assertThat(statuses(5, () -> guesser.get(path + "right"))).containsOnly(200);
        assertThat(guesser.get(path + "throws").body()).isEqualTo("caught IllegalArgumentException");
        assertThat(guesser.get(path + "right").status()).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mono", "plain"})
    void aCatchAllHandlerSeesOnlyTheApplicationsOwnExceptions(String kind) {
        String path = "/open/end/" + kind + "/";

        assertThat(http.get(path + "refuses").code()).isEqualTo("session_limit");
        assertThat(http.get(path + "framework-wraps").code()).isEqualTo("session_limit");
        assertThat(http.get(path + "application-wraps").body()).isEqualTo("caught OutOfInk");
    }

    @Test
    void aHandlerThatNamesGuardExceptionAnswersRefusals() {
        Http.Response refused = http.header("Accept-Language", "fr").get("/annex");

        assertThat(refused.status()).isEqualTo(418);
        assertThat(refused.body()).isEqualTo("login_required fr");
        assertThat(http.header("Accept-Language", "de").get("/annex").code())
                .as("thrown again")
                .isEqualTo("login_required");
    }

    @Test
    void aControllersOwnHandlerAnswersItsLimitOnlyIfItNamesGuardException() {
        Http ned = as("ned").header("Accept-Language", "fr");

        assertThat(statuses(2, () -> http.get("/open/cellar/door"))).containsExactly(200, 429);
        assertThat(statuses(2, () -> ned.get("/annex"))).containsExactly(200, 418);
        assertThat(ned.get("/annex").header("Retry-After")).isNotNull();
    }

    @Test
    void aControllersOwnCatchAllSeesNoRefusal() {
        assertThat(http.get("/open/cellar/empty").status()).isEqualTo(409);
        assertThat(http.get("/open/cellar/wrapped").status()).isEqualTo(409);
        assertThat(http.get("/open/cellar/top?from=model").code()).isEqualTo("gate_closed");
        assertThat(http.get("/open/cellar/mine").status()).isEqualTo(401);
    }

    @Test
    void aControllerKeepsItsBindersItsModelAndItsHandlerForOtherErrors() {
        assertThat(http.get("/open/cellar/top%20").body()).isEqualTo("ida keeps top");
        assertThat(http.get("/open/cellar/broken").body()).isEqualTo("Cellar caught OutOfInk");
    }

    @Test
    void refusalsHaveTheirCorsHeadersAndAPreflightPasses() {
        Http page = withNewKey().header("Origin", PAGE);
        Http preflight = page.header("Access-Control-Request-Method", "GET");

        assertThat(preflight.send("OPTIONS", "/books", null).status()).isEqualTo(200);
        assertThat(statuses(3, () -> preflight.send("OPTIONS", "/metered/key", null)))
                .containsOnly(200);
        assertThat(page.get("/books").headers().allValues("Access-Control-Allow-Origin"))
                .containsExactly(PAGE);
        assertThat(http.header("Origin", "https://own.example")
                        .get("/open/admin")
                        .header("Access-Control-Allow-Origin"))
                .isEqualTo("https://own.example");

        assertThat(statuses(2, () -> page.get("/metered/key"))).containsOnly(200);
        Http.Response limited = page.get("/metered/key");
        assertThat(limited.status()).isEqualTo(429);
        assertThat(limited.headers().allValues("Access-Control-Allow-Origin")).containsExactly(PAGE);
        assertThat(String.join(",", limited.headers().allValues("Access-Control-Expose-Headers")))
                .contains("Retry-After", "X-RateLimit-Remaining");
    }

    @Test
    void theEndpointListsRoutesAndLetsOnlyItsRoleWrite() {
        Http target = as("target");
        Http admin = as("operator", "admin");
        Map<String, String> whom = Map.of("userId", "target");

        assertThat(admin.get("/actuator/guard").json().path("routes"))
                .filteredOn(route -> route.path("path").asText().equals("/mono"))
                .flatMap(route -> route.findValuesAsText("feature"))
                .containsExactly("login", "rate-limit");
        assertThat(target.post("/actuator/guard/kick", whom).code()).isEqualTo("forbidden");
        assertThat(admin.post("/actuator/guard/kick", whom).status()).isEqualTo(204);
        assertThat(target.get("/me").code()).isEqualTo("session_revoked");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "mono", "path"})
    void failuresInARowLockUntilAnAdministratorUnlocks(String kind) {
        String key = UUID.randomUUID().toString();
        Http guesser = http.header("X-Key", key);
        String path = "/open/lock/" + kind + "/";
        NamedLimits limits = app.bean(NamedLimits.class);
        assertThat(guesser.get(path + 401).status()).isEqualTo(401);
        assertThat(guesser.get(path + 200).status()).isEqualTo(200);
        // A servlet's client may have its answer before the request has ended.
        await().until(() -> limits.peek("lock-" + kind, key).remaining() == 2);

        assertThat(statuses(2, () -> guesser.get(path + 401))).containsExactly(401, 401);
        Http.Response locked = guesser.get(path + 200);
        assertThat(locked.code()).isEqualTo("rate_limited");
        assertThat(locked.header("X-RateLimit-Remaining")).isEqualTo("0");
        assertThat(Stream.of("Retry-After", "X-RateLimit-Reset")
                        .map(locked::header)
                        .map(Long::valueOf))
                .allMatch(seconds -> seconds > 3500 && seconds <= 3600);

        as("root", "admin").post("/actuator/guard/reset-bucket", Map.of("limit", "lock-" + kind, "key", key));
        assertThat(guesser.get(path + 200).status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "mono"})
    void aDuplicateHasTheSameCallerAndContentAndCostsNoToken(String kind) {
        String path = "/open/submit/" + kind;
        Forms.Form form = new Forms.Form("tea", 200);
        assertThat(as("dora").post(path, form).header("X-RateLimit-Remaining")).isEqualTo("99");

        Http.Response again = as("dora")
                .header("X-Forwarded-For", "203.0.113.9")
                .header("Accept-Language", "zh-CN")
                .post(path, form);
        assertThat(again.status()).isEqualTo(409);
        assertThat(again.code()).isEqualTo("duplicate_request");
        assertThat(again.json().get("detail").asText()).contains("请勿重复提交");
        assertThat(again.header("Retry-After")).isNull();

        assertThat(as("emil").post(path, form).header("X-RateLimit-Remaining")).isEqualTo("98");
        assertThat(as("dora").post(path, new Forms.Form("ink", 200)).body()).isEqualTo("ink");
        assertThat(statuses(2, () -> http.post(path, form))).containsExactly(200, 409);
        assertThat(http.header("X-Forwarded-For", "203.0.113.9")
                        .post(path, form)
                        .body())
                .isEqualTo("tea");
        assertThat(decisions("duplicates", "Forms." + kind, "duplicate_request"))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "mono"})
    void aFailedSubmitMayBeRepeatedAtOnce(String kind) {
        int before = app.bean(Forms.class).runs();
        assertThat(statuses(3, () -> http.post("/open/submit/" + kind, new Forms.Form("bad", 422))))
                .containsOnly(422);
        assertThat(statuses(3, () -> http.post("/open/submit/" + kind, new Forms.Form("caught", 0))))
                .containsOnly(200);
        assertThat(app.bean(Forms.class).runs() - before).isEqualTo(6);
    }

    @Test
    void theEndpointListsAQuotaAndACheckForDuplicates() {
        assertThat(as("root", "admin").get("/actuator/guard").json().get("routes"))
                .filteredOn(route -> route.get("path").asText().equals("/open/submit/mono"))
                .flatMap(route -> route.findValuesAsText("description"))
                .containsExactly("within PT1H", "Forms.mono.1: capacity 100, resets each month");
    }

    @Test
    void healthNeedsNoLoginAndShowsTheStore() {
        assertThat(http.get("/actuator/health")
                        .json()
                        .at("/components/guard/details/store")
                        .asText())
                .isEqualTo("redis");
        assertThat(http.get("/actuator").status()).isEqualTo(401);
    }
}
