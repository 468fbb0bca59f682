package dev.guard.spring.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each stack in a JVM of its own, with none of the other's classes. */
@Tag("matrix")
class OneStackTest {
    private static final String COMMON =
            "guard-|spring-(boot|boot-autoconfigure|core|jcl|beans|context|aop|expression|tx|web"
                    + "|data-(redis|commons|keyvalue))-\\d|aspectj|jackson-|jjwt|caffeine|slf4j-api|logback|ipaddress|micrometer-(obs|comm)";

    private static final class Node implements AutoCloseable {
        final int port = ServerProcess.freePort();
        final Http http = new Http(port);
        final ServerProcess process;

        Node(Class<?> main, String jars, RedisServer redis, String... flags) {
            String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !entry.endsWith(".jar")
                            || new File(entry).getName().matches("(" + COMMON + "|" + jars + ").*"))
                    .collect(Collectors.joining(File.pathSeparator));
            List<String> arguments = new ArrayList<>(List.of(flags));
            arguments.addAll(List.of(
                    "-cp",
                    classPath,
                    main.getName(),
                    "--server.address=127.0.0.1",
                    "--server.port=" + port,
                    "--spring.data.redis.host=" + redis.host(),
                    "--spring.data.redis.port=" + redis.port(),
                    "--guard.redis.timeout=30s",
                    "--guard.redis.key-prefix=one-stack-" + UUID.randomUUID() + ":",
                    "--guard.auth.secret=0123456789abcdef0123456789abcdef",
                    "--guard.auth.public-paths=/open/**",
                    "--guard.auth.cookie.enabled=true",
                    "--guard.rate-limit.headers=both",
                    "--guard.rate-limit.limits.all.paths=/plain",
                    "--guard.rate-limit.limits.all.key=#{ip}",
                    "--guard.rate-limit.limits.all.capacity=100000",
                    "--guard.rate-limit.limits.all.rate=100000"));
            process = ServerProcess.start(
                    ServerProcess.scratchFolder(),
                    ServerProcess.java(arguments.toArray(String[]::new)),
                    () -> http.get("/open/ping").status() == 200);
        }

        Http as(String id) {
            return http.bearer(http.get("/open/token/" + id).body());
        }

        void checksLoginsAndLimits() {
            Http ann = as("ann");
            Map<String, String> note = Map.of("text", "x");
            assertThat(http.post("/plain", note).code()).isEqualTo("login_required");
            assertThat(ann.post("/plain", note).body()).isEqualTo("ann ann");
            assertThat(ann.post("/plain", note).code()).isEqualTo("rate_limited");
        }

        @Override
        public void close() {
            process.close();
        }
    }

    /** A default run has the limiter-only application in src/it, which has no WebFlux either. */
    @Test
    void aServletApplicationNeedsNeitherWebFluxNorReactor() {
        try (Node node = new Node(
                OneStackApplication.class,
                "spring-webmvc|tomcat-|jakarta.annotation|jedis|commons-pool2|gson|json-",
                RedisServer.shared())) {
            node.checksLoginsAndLimits();
        }
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class WebFluxWithOneEventLoop {
        private RedisServer redis;
        private Node node;

        @BeforeAll
        void start() {
            redis = RedisServer.start();
            node = new Node(
                    WatchedByBlockHound.class,
                    "spring-webflux|reactor-|reactive-streams|netty-|lettuce|redis-authx|blockhound|jakarta.annotation",
                    redis,
                    "-Dreactor.netty.ioWorkerCount=1",
                    "-XX:+AllowRedefinitionToAddDeleteMethods",
                    "-XX:+EnableDynamicAgentLoading");
        }

        @AfterAll
        void stop() {
            node.close();
            redis.close();
        }

        @AfterEach
        void nothingHasBlocked() {
            assertThat(node.http.get("/open/found").json()).isEmpty();
        }

        @Test
        void duplicatesLocksAndQuotasAreDecidedOnTheLoop() {
            assertThat(Stream.of(200, 200, 400, 400)
                            .map(status ->
                                    node.http.post("/open/submit/ann/" + status).status()))
                    .containsExactly(200, 409, 400, 429);
        }

        @Test
        void blockHoundIsWatching() {
            node.http.get("/open/sleep");

            assertThat(node.http.get("/open/found").body()).contains("Thread.sleep");
        }

        @Test
        void itNeedsNoServletClass() {
            node.checksLoginsAndLimits();
            Http bob = node.http.bearer(
                    node.http.post("/open/login/bob").json().path("accessToken").asText());

            assertThat(bob.get("/mono").body()).isEqualTo("bob bob");
            assertThat(bob.post("/logout").status()).isEqualTo(200);
            assertThat(bob.header("Accept-Language", "zh").get("/mono").code()).isEqualTo("session_ended");
            assertThat(node.http.bearer("a.b.c").get("/mono").code()).isEqualTo("token_invalid");
        }

        /** The calls that wait have 30 seconds, so a public route that waited for them would find them over. */
        @Test
        void publicRoutesAreAnsweredWhileOtherRequestsWaitForAFrozenRedis() {
            Http cy = node.as("cy");
            List<CompletableFuture<Http.Response>> waiting;
            redis.freeze();
            try {
                waiting = Stream.<Supplier<Http.Response>>of(
                                () -> cy.get("/mono"),
                                () -> cy.post("/plain", Map.of("text", "frozen")),
                                () -> node.http.post("/open/login/di"))
                        .map(request -> CompletableFuture.supplyAsync(request, task -> new Thread(task).start()))
                        .toList();
                assertThat(HttpContract.statuses(100, () -> node.http.get("/open/ping")))
                        .containsOnly(200);
                assertThat(waiting).noneMatch(CompletableFuture::isDone);
            } finally {
                redis.thaw();
            }
            assertThat(waiting).allMatch(call -> call.join().status() == 200);
        }

        @Test
        void underLoadNoUserShowsUpInAnothersRequest() {
            List<CompletableFuture<Void>> users = IntStream.range(0, 16)
                    .mapToObj(number -> CompletableFuture.runAsync(
                            () -> keepCalling("user" + number), task -> new Thread(task).start()))
                    .toList();

            users.forEach(CompletableFuture::join);
        }

        private void keepCalling(String id) {
            Http user = node.as(id);
            for (int i = 0; i < (Boolean.getBoolean("guard.matrix") ? 500 : 20); i++) {
                assertThat(user.get("/mono").body()).isEqualTo(id + " " + id);
                assertThat(user.post("/plain", Map.of("text", "" + i)).body()).isEqualTo(id + " " + id);
                assertThat(node.http.get("/open/who").body()).isEqualTo("nobody");
            }
        }
    }
}
