package dev.guard.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.session.internal.streams.Events;
import dev.guard.spring.session.internal.streams.OpenStream;
import dev.guard.spring.session.internal.streams.SessionStreams;
import dev.guard.spring.session.internal.streams.StreamKind;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/**
 * What open event streams cost, each with a session of its own. The first row has all of them, but no connections, which
 * would need more files than a process may usually open. The other rows have a tenth as many on real connections, and set
 * the heap of a logged-in stream beside that of an anonymous one, which Guard leaves alone.
 */
final class Streams {
    private static final int STREAMS = Integer.getInteger("streams", 20_000);
    private static final int CONNECTIONS = STREAMS / 10;
    private static final int HELPERS = 32;
    private static final Duration SAMPLE = Duration.ofSeconds(5);

    private final Stage stage;

    @RestController
    static class Feed {
        @AllowAnonymous
        @GetMapping(path = "/events", produces = "text/event-stream")
        Flux<String> events() {
            return Flux.just("hello").concatWith(Flux.never());
        }
    }

    Streams(Stage stage) {
        this.stage = stage;
    }

    void print() {
        withoutConnections();
        System.out.printf(
                Locale.ROOT,
                "%n| %,d connections | Heap for an anonymous stream (KB) | Logged in (KB) |%n|---|--:|--:|%n",
                CONNECTIONS);
        withConnections("Spring MVC, Tomcat", node());
        withConnections("WebFlux, Netty", node().onWebFlux());
    }

    private WebApp node() {
        return WebApp.of(Feed.class)
                .withRedis(stage.redis, "streams:")
                .with("logging.level.root=off", "guard.auth.secret=0123456789abcdef0123456789abcdef");
    }

    private void withoutConnections() {
        Sessions sessions = stage.bean(Sessions.class);
        SessionStreams streams = stage.bean(SessionStreams.class);
        List<String> tokens = logIn(sessions, STREAMS);
        AtomicInteger ended = new AtomicInteger();
        double idle = redisMillisEachSecond();
        long before = heap();
        List<OpenStream> open = forEach(STREAMS, index -> {
            OpenStream stream =
                    streams.open(sessions.authenticate(tokens.get(index)), null, why -> ended.incrementAndGet());
            stream.sendHeartbeats(new Events(StreamKind.EVENTS), () -> {});
            return stream;
        });
        double megabytes = (heap() - before) / 1e6;
        redisMillisEachSecond(); // Warms up.
        double redis = redisMillisEachSecond() - idle;
        assertThat(ended).hasValue(0);

        stage.redis.commands().flushall();
        long start = System.nanoTime();
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30))
                .until(() -> ended.get() == open.size());
        System.out.printf(
                Locale.ROOT,
                "| Open streams | Guard's heap (MB) | Redis's CPU (ms in each second) | Ending all at once (s) |%n"
                        + "|--:|--:|--:|--:|%n| %,d | %.1f | %.0f | %.2f |%n",
                tokens.size(),
                megabytes,
                redis,
                (System.nanoTime() - start) / 1e9);
    }

    private void withConnections(String title, WebApp node) {
        try (WebApp app = node.start()) {
            List<String> tokens = logIn(app.bean(Sessions.class), CONNECTIONS);
            List<Socket> sockets =
                    new ArrayList<>(forEach(HELPERS, index -> connect(app, tokens.get(index % CONNECTIONS))));
            long empty = heap();
            sockets.addAll(forEach(CONNECTIONS, index -> connect(app, "")));
            long anonymous = heap();
            sockets.addAll(forEach(CONNECTIONS, index -> connect(app, tokens.get(index))));
            long both = heap();
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.1f | %.1f |%n",
                    title,
                    (anonymous - empty) / 1e3 / CONNECTIONS,
                    (both - anonymous) / 1e3 / CONNECTIONS);
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Each token is checked once, so that the cache of tokens has grown before anything is measured. */
    private static List<String> logIn(Sessions sessions, int users) {
        return forEach(users, id -> {
            String token = sessions.login(Login.of(id)).accessToken();
            sessions.authenticate(token);
            return token;
        });
    }

    private static Socket connect(WebApp app, String token) {
        try {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), app.port());
            socket.setSoTimeout(30_000);
            String login = token.isEmpty() ? "" : "Authorization: Bearer " + token + "\r\n";
            socket.getOutputStream()
                    .write(("GET /events HTTP/1.1\r\nHost: localhost\r\n" + login + "\r\n")
                            .getBytes(StandardCharsets.US_ASCII));
            assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
            return socket;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static <T> List<T> forEach(int count, IntFunction<T> work) {
        return Race.of(
                        HELPERS,
                        thread -> IntStream.iterate(thread, index -> index < count, index -> index + HELPERS)
                                .mapToObj(work)
                                .toList())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private double redisMillisEachSecond() {
        double before = redisSeconds();
        long start = System.nanoTime();
        await().pollDelay(SAMPLE).until(() -> true);
        return (redisSeconds() - before) * 1e12 / (System.nanoTime() - start);
    }

    private double redisSeconds() {
        return Stream.of("used_cpu_user", "used_cpu_sys")
                .mapToDouble(stage::info)
                .sum();
    }

    private static long heap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
