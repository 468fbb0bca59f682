package dev.guard.spring.internal.aop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.guard.GuardException;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.aop.EndingRoutes.R;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the table of docs/endings.md. The page says what each feature does, and this class gives the examples of each row, so
 * neither can change without the other.
 */
class EndingsContractTest {
    private static final R<String> FINE = new R<>(200, "ok", "a ticket");
    private static final R<String> WRONG = new R<>(500, "wrong password", null);
    private static final Map<Setup, WebApp> apps = new EnumMap<>(Setup.class);
    private static final Semaphore streamsBroken = new Semaphore(0);

    enum Setup {
        MVC,
        MVC_WITH_A_DETECTOR,
        WEBFLUX,
        WEBFLUX_WITH_A_DETECTOR;

        boolean isMvc() {
            return this == MVC || this == MVC_WITH_A_DETECTOR;
        }

        boolean hasDetector() {
            return this == MVC_WITH_A_DETECTOR || this == WEBFLUX_WITH_A_DETECTOR;
        }
    }

    interface Script {
        Object run(WebApp app) throws Exception;
    }

    /** @param routes which routes can end so, as a pattern for their paths */
    record Example(
            String name, Script script, Predicate<Setup> setups, Function<Setup, String> routes, boolean clientLeaves) {
        Example only(Predicate<Setup> some) {
            return new Example(name, script, setups.and(some), routes, clientLeaves);
        }

        Example on(String some) {
            return new Example(name, script, setups, setup -> some, clientLeaves);
        }

        /** On WebFlux, only an annotation ties blocking work to its request. */
        Example thatBlocks() {
            Function<Setup, String> fewer = setup -> (setup.isMvc() ? "" : "(?!.*/path-)") + routes.apply(setup);
            return new Example(name, script, setups, fewer, clientLeaves);
        }

        Example whoseClientLeaves() {
            return new Example(name, script, setups, routes, true);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private static Example example(String name, Script script) {
        return new Example(name, script, setup -> true, setup -> "/(body|mono)/.*", false);
    }

    private static Example page(String view) {
        return example(view, app -> view).on("/page/.*");
    }

    private static Example throwing(Exception error) {
        return example(error.toString(), app -> {
            throw error;
        });
    }

    private static Stream<Example> later(String what, Supplier<Object> work) {
        return Stream.of(
                example("future of " + what, app -> Way.FUTURE.of(work)),
                example("Mono of " + what, app -> Way.MONO_ON_AN_EVENT_LOOP.of(work)),
                example("Callable of " + what, app -> Way.CALLABLE.of(work)).only(Setup::isMvc),
                example("DeferredResult of " + what, app -> Way.DEFERRED_RESULT.of(work))
                        .only(Setup::isMvc));
    }

    private static Stream<Example> reportedFailures() {
        return Stream.concat(
                later("an envelope", () -> WRONG),
                Stream.of(
                        example("envelope", app -> WRONG),
                        example("envelope in an entity", app -> ResponseEntity.ok(WRONG)),
                        example("envelopes in a Flux", app -> Flux.just(WRONG, WRONG))
                                .on("/body/(?!path).*"),
                        example("map", app -> Map.of("code", 500)),
                        example("JSON as text", app -> "{\"code\":500}"),
                        example("boolean", app -> false),
                        page("redirect:/login?error"),
                        page("login")));
    }

    /** By the first words of their row. */
    private static Map<String, Stream<Example>> examples() {
        Map<String, Stream<Example>> rows = new LinkedHashMap<>();
        rows.put(
                "Succeeds",
                Stream.concat(
                        later("text", () -> "fine"),
                        Stream.of(
                                example("text", app -> "fine"),
                                example("true", app -> true),
                                example("map of data", app -> Map.of("code", "SAVE10"))
                                        .only(s -> !s.hasDetector()),
                                example("envelope", app -> FINE).only(Setup::hasDetector),
                                page("redirect:/home").only(Setup::hasDetector))));
        rows.put(
                "Throws",
                Stream.of(
                        throwing(new ResponseStatusException(HttpStatus.UNAUTHORIZED)),
                        throwing(new IllegalStateException(new SQLException("Illegal mix of collations", "HY000"))),
                        throwing(new EndingRoutes.Hidden()).on("/body/(?!path-coupon).*"),
                        example("after a read-only transaction", app -> {
                            commit(app, true);
                            return decline();
                        })));
        rows.put(
                "Answers with a status",
                Stream.of(example("entity", app -> ResponseEntity.status(402).body(FINE))));
        rows.put("Returns a [later result]", later("an error", EndingsContractTest::decline));
        rows.put("Returns what your detector", reportedFailures().map(each -> each.only(Setup::hasDetector)));
        rows.put(
                "Fails in a way",
                Stream.of(
                        throwing(new IllegalStateException(new ConnectException("refused"))),
                        throwing(new IllegalStateException(new SQLException("no server", "08001"))),
                        throwing(new EndingRoutes.WrongCaptcha()).on("/(body|mono)/(?!path).*"),
                        example(
                                "a refused login",
                                app -> app.bean(Sessions.class).login(Login.of("banned"))),
                        example("a refused login that is caught", app -> {
                                    try {
                                        return app.bean(Sessions.class).login(Login.of("banned"));
                                    } catch (GuardException refusal) {
                                        return WRONG;
                                    }
                                })
                                .thatBlocks()
                                .only(Setup::hasDetector)));
        rows.put(
                "Loses its connection to a database",
                Stream.of(throwing(new IllegalStateException(
                        new SQLException("the server has gone", "08S01", new SocketException("Connection reset"))))));
        rows.put(
                "Fails after",
                Stream.of(
                                example("exception", app -> {
                                    commit(app, false);
                                    return decline();
                                }),
                                example("envelope", app -> {
                                    commit(app, false);
                                    return WRONG;
                                }))
                        .map(Example::thatBlocks));
        rows.put(
                "Times out",
                Stream.of(
                        throwing(new UncheckedIOException(new SocketTimeoutException("Read timed out"))),
                        throwing(new UncheckedIOException(new SocketException("Connection reset"))),
                        example("Mono", app -> Mono.never().timeout(Duration.ofMillis(1))),
                        example("future", app -> new CompletableFuture<>().orTimeout(5, TimeUnit.MILLISECONDS)),
                        example("lost client", app -> endlessDownload())
                                .only(Setup::isMvc)
                                .whoseClientLeaves(),
                        example("lost client", app -> endlessStream())
                                .only(setup -> !setup.isMvc())
                                .on("/body/(?!path).*")
                                .whoseClientLeaves()));
        rows.put(
                "Makes your detector throw",
                Stream.of(example("text", app -> "a surprise").only(Setup::hasDetector)));
        rows.put(
                "Returns an envelope",
                Stream.concat(
                        reportedFailures().map(each -> each.only(setup -> !setup.hasDetector())),
                        Stream.of(example(
                                "redirect with no result",
                                app -> ResponseEntity.status(303)
                                        .header("Location", "/login?error")
                                        .build()))));
        rows.put(
                "Does the same",
                Stream.of(
                                example("map", app -> loggedIn(app, Map.of("code", 200)))
                                        .thatBlocks(),
                                example("redirect", app -> loggedIn(app, "redirect:/home"))
                                        .on("/page/.*")
                                        .thatBlocks(),
                                example("Callable", app -> (Callable<Object>) () -> loggedIn(app, FINE))
                                        .only(Setup::isMvc),
                                example(
                                                "ReactiveSessions",
                                                app -> Mono.just(Login.of("ann"))
                                                        .publishOn(Schedulers.parallel())
                                                        .flatMap(app.bean(ReactiveSessions.class)::login)
                                                        .thenReturn(FINE))
                                        .only(setup -> !setup.isMvc()))
                        .map(each -> each.only(setup -> !setup.hasDetector())));
        return rows;
    }

    private static Object decline() {
        throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
    }

    private static void commit(WebApp app, boolean readOnly) {
        TransactionTemplate transaction = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
        transaction.setReadOnly(readOnly);
        transaction.executeWithoutResult(status -> {});
    }

    private static Object loggedIn(WebApp app, Object result) {
        app.bean(Sessions.class).login(Login.of("ann"));
        return result;
    }

    private static StreamingResponseBody endlessDownload() {
        return out -> {
            try {
                for (int i = 0; i < 100_000; i++) {
                    out.write(new byte[8192]);
                }
            } finally {
                streamsBroken.release();
            }
        };
    }

    private static Object endlessStream() {
        return ResponseEntity.ok()
                .contentType(MediaType.TEXT_EVENT_STREAM)
                .body(Flux.interval(Duration.ofMillis(5))
                        .onBackpressureDrop()
                        .doFinally(signal -> streamsBroken.release()));
    }

    /** The cells of each row. */
    private static List<List<String>> tableIn(String page) throws IOException {
        return Files.readAllLines(Path.of("..", "docs", page)).stream()
                .filter(line -> line.startsWith("| "))
                .map(line -> List.of(line.substring(2, line.length() - 2).split(" \\| ")))
                .filter(cells -> cells.size() == 4)
                .skip(1)
                .toList();
    }

    static Stream<Arguments> theTable() throws IOException {
        List<List<String>> table = tableIn("endings.md");
        Map<String, Stream<Example>> examples = examples();
        assertThat(table)
                .zipSatisfy(
                        examples.keySet(),
                        (row, words) -> assertThat(row.get(0)).startsWith(words));
        List<Arguments> cases = new ArrayList<>();
        List<String> words = List.copyOf(examples.keySet());
        for (int i = 0; i < table.size(); i++) {
            List<String> row = table.get(i);
            examples.get(words.get(i))
                    .forEach(example -> Stream.of(Setup.values())
                            .filter(example.setups())
                            .forEach(setup -> cases.add(arguments(row, example, setup))));
        }
        return cases.stream();
    }

    @ParameterizedTest(name = "{2}: {1}: {0}")
    @MethodSource("theTable")
    void eachFeatureDoesWhatTheManualsTableSays(List<String> row, Example example, Setup setup) throws Exception {
        WebApp app = apps.computeIfAbsent(setup, EndingsContractTest::start);
        Map<String, Supplier<String>> seen = new LinkedHashMap<>();
        Map<String, String> expected = new LinkedHashMap<>();
        for (String route : routesOf(setup)) {
            if (route.matches(example.routes().apply(setup))) {
                String key = UUID.randomUUID().toString();
                String feature = route.split("/", -1)[2];
                call(app, route, key, example);
                expected.put(route, row.get(feature.endsWith("guess") ? 1 : feature.equals("once") ? 2 : 3));
                seen.put(route, effectOn(feature, app, route, key));
            }
        }
        // A path's limit learns of an exception only after the exception's handler has answered.
        await().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(3)).untilAsserted(() -> {
            Map<String, String> actual = new LinkedHashMap<>();
            seen.forEach((route, effect) -> actual.put(route, effect.get()));
            assertThat(actual).isNotEmpty().isEqualTo(expected);
        });
    }

    @Test
    void theChineseTableSaysTheSame() throws IOException {
        Map<String, String> english = Map.of(
                "计数", "Counts it",
                "不计数", "Does not count it",
                "可执行", "Runs",
                "被拒绝", "Is refused",
                "退还", "Comes back",
                "不退还", "Stays spent");
        assertThat(tableIn("zh/endings.md"))
                .map(row -> row.stream().skip(1).map(english::get).toList())
                .isEqualTo(tableIn("endings.md").stream()
                        .map(row -> row.subList(1, 4))
                        .toList());
    }

    private static List<String> routesOf(Setup setup) {
        List<String> routes = new ArrayList<>();
        for (String kind : List.of("/body/", "/page/")) {
            Stream.of("guess/", "coupon/", "once/", "path-guess/", "path-coupon/")
                    .forEach(feature -> routes.add(kind + feature));
        }
        routes.addAll(
                setup.isMvc()
                        ? List.of("/body/buy/", "/page/buy/")
                        : List.of("/mono/guess/", "/mono/coupon/", "/mono/once/"));
        return routes;
    }

    private static void call(WebApp app, String route, String key, Example example) throws Exception {
        if (route.endsWith("/buy/")) {
            app.bean(Gates.class).open(GateSpec.of(key, 1));
        }
        Counter.BODIES.put(key, () -> example.script().run(app));
        if (!example.clientLeaves()) {
            app.http().header("Key", key).get(route + key);
            return;
        }
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), app.port())) {
            String request = "GET " + route + key + " HTTP/1.1\r\nHost: shop\r\nKey: " + key + "\r\n\r\n";
            client.getOutputStream().write(request.getBytes(UTF_8));
            assertThat(client.getInputStream().read()).isEqualTo('H');
        }
        assertThat(streamsBroken.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
        Thread.sleep(50); // Time for a refund that must not come.
    }

    /** In the words of the table. */
    private static Supplier<String> effectOn(String feature, WebApp app, String route, String key) {
        if (feature.equals("once")) {
            Counter.BODIES.put(key, () -> ResponseEntity.noContent().build());
            String repeat = app.http().get(route + key).status() == 409 ? "Is refused" : "Runs";
            return () -> repeat;
        } else if (feature.equals("buy")) {
            return () -> app.bean(Gates.class).status(key).sold() == 1 ? "Stays spent" : "Comes back";
        }
        List<String> words = feature.endsWith("guess")
                ? List.of("Does not count it", "Counts it")
                : List.of("Comes back", "Stays spent");
        return () -> words.get(
                3 - (int) app.bean(NamedLimits.class).peek(feature, key).remaining());
    }

    private static WebApp start(Setup setup) {
        List<Class<?>> beans = new ArrayList<>(List.of(EndingRoutes.Bodies.class, EndingRoutes.Pages.class));
        beans.addAll(
                setup.isMvc()
                        ? List.of(EndingRoutes.Gated.class)
                        : List.of(EndingRoutes.Monos.class, EndingRoutes.WebFluxViews.class));
        if (setup.hasDetector()) {
            beans.add(EndingRoutes.DetectorOfEveryShape.class);
        }
        WebApp app = WebApp.of(beans.toArray(Class<?>[]::new))
                .withRedis(RedisServer.shared(), "endings:")
                .withDatabase(Database.H2.create())
                .with("guard.auth.secret=" + "0123456789abcdef".repeat(2), "guard.auth.mode=annotated")
                .with("logging.level.root=off")
                .with(limitOnPaths("path-guess", "failures-only"))
                .with(limitOnPaths("path-coupon", "successes-only"));
        (setup.isMvc() ? app : app.onWebFlux()).start();
        app.bean(Sessions.class).ban("banned", Duration.ofHours(1));
        return app;
    }

    private static String[] limitOnPaths(String name, String counts) {
        return Stream.of(
                        "paths=/*/" + name + "/*",
                        "key=#{header['Key']}",
                        "capacity=3",
                        "rate=1",
                        "period=1d",
                        counts + "=true")
                .map(("guard.rate-limit.limits." + name + ".")::concat)
                .toArray(String[]::new);
    }

    @AfterAll
    static void stop() {
        apps.values().forEach(WebApp::close);
        apps.clear();
    }
}
