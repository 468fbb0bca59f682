package dev.guard.spring.internal.aop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.FailureDetector;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.kotlin.cli.common.ExitCode;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Suspend functions and flows, from real Kotlin that this test compiles. */
class KotlinTest {

    @TempDir
    static Path classes;

    private static URLClassLoader kotlin;
    private static WebApp app;

    private final String key = UUID.randomUUID().toString();

    @BeforeAll
    static void compileAndStart() throws Exception {
        String needed = classPath()
                .filter(
                        entry -> !entry.endsWith(".jar")
                                || new File(entry)
                                        .getName()
                                        .matches(
                                                "(guard|reactor-core|reactive-streams|kotlin-stdlib|kotlinx|spring-(web|tx|core|context)-|jspecify).*"))
                .collect(Collectors.joining(File.pathSeparator));
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        ExitCode exit = new K2JVMCompiler()
                .exec(
                        new PrintStream(messages, true, UTF_8),
                        "src/test/kotlin",
                        "-d",
                        classes.toString(),
                        "-cp",
                        needed,
                        "-no-stdlib",
                        "-no-reflect",
                        "-java-parameters",
                        "-jvm-target",
                        "17",
                        "-Xdisable-default-scripting-plugin");
        assertThat(exit).as(messages.toString(UTF_8)).isEqualTo(ExitCode.OK);

        kotlin = new URLClassLoader(new URL[] {classes.toUri().toURL()}, KotlinTest.class.getClassLoader());
        app = with(
                kotlin,
                () -> WebApp.of(kotlin.loadClass("example.Routes"), kotlin.loadClass("example.Service"))
                        .withDatabase(Database.H2.create())
                        .with("guard.auth.secret=0123456789abcdef0123456789abcdef", "guard.gate.cooldown=0s")
                        .start());
    }

    @AfterAll
    static void stop() throws IOException {
        app.close();
        kotlin.close();
    }

    private static Stream<String> classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
    }

    private static <T> T with(ClassLoader loader, Callable<T> work) throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return work.call();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }

    private Http.Response get(String route, String how) {
        String token = app.bean(Sessions.class).login(Login.of("ann")).accessToken();
        return app.http().bearer(token).get(route + key + how);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/guess/", "/service/guess/", "/blocking/guess/", "/entity/guess/", "/flow/guess/"})
    void aSuspendFunctionCountsOnlyItsFailures(String route) {
        assertThat(Stream.of("/succeeds", "/succeeds", "/succeeds", "/throwsAtOnce", "/throwsLater", "/succeeds"))
                .map(how -> get(route, how).status())
                .containsExactly(200, 200, 200, 401, 401, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/buy/", "/service/buy/", "/flow/buy/"})
    void itsTokenComesBackOnItsOwnErrorButNotAfterATimeout(String route) {
        Gates gates = app.bean(Gates.class);
        gates.open(GateSpec.of(key, 2));
        assertThat(Stream.of("/throwsAtOnce", "/throwsLater", "/succeeds", "/timesOut", "/succeeds"))
                .map(how -> get(route, how).status() + " " + gates.status(key).sold())
                .containsExactly("401 0", "401 0", "200 1", "500 2", "409 2");
    }

    @Test
    void itKeepsItsUserAndItsPermitOnAnotherThread() {
        app.bean(Gates.class).open(GateSpec.of(key, 1));
        assertThat(get("/context/", "").body()).isEqualTo("ann");
        assertThat(app.bean(Gates.class).status(key).sold()).isZero();
    }

    @Test
    void onWebFluxItIsLimitedWithoutBlockingAndKeepsItsUser() throws Exception {
        Class<?>[] beans = {kotlin.loadClass("example.ReactiveRoutes"), kotlin.loadClass("example.ReactiveService")};
        try (WebApp flux = with(
                kotlin,
                () -> WebApp.of(beans)
                        .onWebFlux()
                        .withRedis(RedisServer.shared(), key + ":")
                        .with("guard.auth.secret=0123456789abcdef0123456789abcdef")
                        .start())) {
            Http ann = flux.http()
                    .bearer(flux.bean(Sessions.class).login(Login.of("ann")).accessToken());
            for (String route : List.of("suspend", "service", "flow", "suspend-flow")) {
                assertThat(Stream.of("succeeds", "succeeds", "succeeds", "throwsAtOnce", "throwsLater", "succeeds"))
                        .as(route)
                        .map(how ->
                                ann.get("/" + route + "/" + route + "/" + how).status())
                        .containsExactly(200, 200, 200, 401, 401, 429);
            }
            assertThat(ann.get("/who").body()).isEqualTo("ann ann ann");
            assertThat(ann.get("/who").header("Retry-After")).isNotNull();
            assertThat(flux.http().get("/maybe").body()).isEqualTo("nobody");
            assertThat(ann.get("/maybe").body()).isEqualTo("ann");
            assertThat(ann.get("/admin").code()).isEqualTo("forbidden");
        }
    }

    @Test
    void anEnvelopeNeedsADetectorWhichThenJudgesItsValue() throws Exception {
        Class<?> routes = kotlin.loadClass("example.Enveloped");
        assertThatThrownBy(() -> with(kotlin, WebApp.of(routes).with("logging.level.root=off")::start))
                .hasMessageContainingAll("Enveloped.guess must", "Enveloped.guessInFlow must", "r.getCode() != 200");

        FailureDetector detector = result -> result.toString().startsWith("Reply(code=500");
        try (WebApp flux = with(
                kotlin,
                WebApp.of(routes)
                        .withBean(FailureDetector.class, () -> detector)
                        .onWebFlux()::start)) {
            for (String route : List.of("guess", "flow", "result")) {
                assertThat(Stream.of(200, 200, 200, 500, 500, 200))
                        .as(route)
                        .map(code -> flux.http()
                                        .get("/" + route + "/" + route + "/" + code)
                                        .status()
                                == 429)
                        .containsExactly(false, false, false, false, false, true);
            }
        }
    }

    @Test
    void aJdbcTransactionAroundOneIsAMistake() throws Exception {
        new ApplicationContextRunner()
                .withClassLoader(kotlin)
                .withConfiguration(WebApp.guard())
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        TransactionAutoConfiguration.class))
                .withUserConfiguration(kotlin.loadClass("example.InATransaction"))
                .withPropertyValues("guard.store=memory")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("InATransaction.buy", "Remove suspend"));
    }

    @Test
    void aCallThatSkipsItsOwnGateIsAMistakeWhateverKotlinCompilesItTo() throws Exception {
        new ApplicationContextRunner()
                .withClassLoader(kotlin)
                .withConfiguration(WebApp.guard())
                .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withUserConfiguration(kotlin.loadClass("example.CallsItself"))
                .withPropertyValues("guard.store=memory")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("is skipped when CallsItself.afterAPause or CallsItself.inACoroutine or"
                                + " CallsItself.inALambda or CallsItself.withADefault calls it"));
    }

    @Test
    void withoutSpringsSupportForCoroutinesStartUpStops() throws Exception {
        List<URL> urls = new ArrayList<>(List.of(classes.toUri().toURL()));
        for (String entry : classPath()
                .filter(entry -> !entry.contains("kotlinx-coroutines-react"))
                .toList()) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader bare = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object failure = with(
                    bare,
                    () -> ((Callable<?>) bare.loadClass(BareStart.class.getName())
                                    .getConstructor()
                                    .newInstance())
                            .call());
            assertThat((String) failure)
                    .contains(
                            "@RateLimiter on example.Service.guess cannot see how",
                            "@SeckillGate on Service.buy cannot see how",
                            "kotlinx-coroutines-reactor");
        }
    }

    public static class BareStart implements Callable<String> {

        @Override
        public String call() throws ClassNotFoundException {
            StringBuilder failure = new StringBuilder();
            new ApplicationContextRunner()
                    .withConfiguration(WebApp.guard())
                    .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                    .withUserConfiguration(Class.forName("example.Service"))
                    .withPropertyValues("guard.store=memory")
                    .run(context -> failure.append(context.getStartupFailure()));
            return failure.toString();
        }
    }
}
