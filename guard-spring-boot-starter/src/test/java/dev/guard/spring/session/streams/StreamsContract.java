package dev.guard.spring.session.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.testing.WebApp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** What both stacks promise of streams. No handler here watches a session, except that of {@code /watched}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StreamsContract {
    private final List<Client> clients = new ArrayList<>();
    WebApp app;
    Live live;
    String user;
    String token;

    /** How many handlers have begun a stream and not yet heard of its end, by user. */
    static class Live {
        private final Map<String, AtomicInteger> counts = new ConcurrentHashMap<>();

        AtomicInteger of(String user) {
            return counts.computeIfAbsent(user, id -> new AtomicInteger());
        }

        <T> Flux<T> counted(GuardUser user, Flux<T> source) {
            return source.doOnSubscribe(any -> of(user.id()).incrementAndGet())
                    .doFinally(signal -> of(user.id()).decrementAndGet());
        }
    }

    @RestController
    static class Publishers {
        private final Live live;
        final Sinks.Many<String> later = Sinks.many().multicast().directBestEffort();

        Publishers(Live live) {
            this.live = live;
        }

        @GetMapping(
                path = {"/events", "/admin/events"},
                produces = "text/event-stream")
        Flux<String> events(GuardUser user) {
            return live.counted(user, Flux.just("hello").concatWith(later.asFlux()));
        }

        @GetMapping("/silent")
        ResponseEntity<Flux<ServerSentEvent<String>>> silent(GuardUser user) {
            return ResponseEntity.ok().header("X-Accel-Buffering", "no").body(live.counted(user, Flux.never()));
        }

        @GetMapping(path = "/lines", produces = "application/x-ndjson")
        Flux<Map<String, String>> lines(GuardUser user) {
            return live.counted(user, Flux.just(Map.of("say", "hello")).concatWith(Flux.never()));
        }

        @GetMapping(path = "/silent-lines", produces = "application/x-ndjson")
        Flux<Map<String, String>> silentLines(GuardUser user) {
            return live.counted(user, Flux.never());
        }

        @GetMapping(path = "/flood", produces = "text/event-stream")
        Flux<String> flood(GuardUser user) {
            return live.counted(user, Flux.just("x".repeat(100_000)).repeat());
        }

        @GetMapping(path = "/short", produces = "text/event-stream")
        Flux<String> brief() {
            return Flux.just("one", "two");
        }

        @AllowAnonymous
        @GetMapping(path = "/news", produces = "text/event-stream")
        Flux<String> news() {
            return helloAndGoodbye();
        }

        @GetMapping(path = "/export", produces = "application/x-ndjson")
        ResponseEntity<Flux<String>> export() {
            return ResponseEntity.ok()
                    .header("Content-Disposition", "attachment; filename=all")
                    .body(helloAndGoodbye());
        }

        @GetMapping(path = "/report", produces = "text/csv")
        Flux<String> report() {
            return helloAndGoodbye();
        }

        private Flux<String> helloAndGoodbye() {
            return Flux.just("hello").concatWith(later.asFlux().next());
        }
    }

    /** With {@code /socket}, which echoes, {@code /watched}, and {@code /halves}, which pauses in the middle of an event. */
    abstract WebApp app();

    @BeforeAll
    void start() {
        app = app().with(
                        "guard.auth.secret=0123456789abcdef0123456789abcdef",
                        "guard.auth.max-sessions=2",
                        "guard.auth.cookie.enabled=true",
                        "guard.auth.cookie.trusted-origins=https://app.test",
                        "guard.auth.max-watches=300",
                        "guard.auth.accounts.staff.paths=/admin/**",
                        "guard.auth.accounts.staff.max-watches=1",
                        "guard.auth.streams.heartbeat=100ms")
                .start();
        live = app.bean(Live.class);
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @BeforeEach
    void logIn() {
        user = UUID.randomUUID().toString();
        token = sessions().login(Login.of(user)).accessToken();
    }

    @AfterEach
    void hangUp() throws IOException {
        for (Client client : clients) {
            client.close();
        }
        clients.clear();
    }

    Sessions sessions() {
        return app.bean(Sessions.class);
    }

    Client get(String path) {
        return get(path, token);
    }

    Client get(String path, String bearer) {
        return kept(new Client(app.port(), "GET " + path, "Authorization: Bearer " + bearer));
    }

    Client socket(String path) {
        return kept(Client.webSocket(app.port(), path, "Authorization: Bearer " + token));
    }

    Client kept(Client client) {
        clients.add(client);
        return client;
    }

    void awaitLive(int count) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .until(() -> live.of(user).get(), now -> now == count);
    }

    /** Newer versions of Spring also put a space after a field's name. */
    static String withoutHeartbeats(String events) {
        return events.replaceAll("(?m)^:\n\n", "").replace("data: ", "data:");
    }

    @Test
    void aBanClosesTheUsersStreamsAndNothingElse() throws IOException {
        Client events = get("/events");
        Client silent = get("/silent");
        Client lines = get("/lines");
        Client silentLines = get("/silent-lines");
        Client socket = socket("/socket");
        List<Client> others = List.of(
                get("/export"),
                get("/report"),
                get("/news", "none"),
                get("/events", sessions().login(Login.of("bystander")).accessToken()),
                get(
                        "/admin/events",
                        sessions().forAccount("staff").login(Login.of(user)).accessToken()));
        for (Client other : others) {
            other.until("hello");
        }
        events.until("hello");
        lines.until("hello");
        awaitLive(6);

        sessions().ban(user, Duration.ofHours(1));

        assertThat(withoutHeartbeats(events.toTheEnd())).isEqualTo("data:hello\n\n");
        assertThat(withoutHeartbeats(silent.toTheEnd())).isEmpty();
        assertThat(silent.head()).contains(" 200", "content-type: text/event-stream", "x-accel-buffering: no");
        assertThat(lines.toTheEnd()).isEqualTo("{\"say\":\"hello\"}\n");
        assertThat(silentLines.toTheEnd()).isEmpty();
        assertThat(socket.frame()).isEqualTo("1008 account_banned");
        awaitLive(1);
        app.bean(Publishers.class).later.tryEmitNext("goodbye").orThrow();
        for (Client other : others) {
            other.until("goodbye");
        }
    }

    @Test
    void aLogoutSparesTheUsersOtherSession() throws IOException {
        Client leaving = get("/events");
        Client staying = get("/events", sessions().login(Login.of(user)).accessToken());
        leaving.until("hello");
        staying.until("hello");

        sessions().logout(sessions().authenticate(token));

        leaving.toTheEnd();
        app.bean(Publishers.class).later.tryEmitNext("goodbye").orThrow();
        staying.until("goodbye");
    }

    @Test
    void aStreamThatEndsByItselfIsWhole() throws IOException {
        assertThat(withoutHeartbeats(get("/short").toTheEnd())).isEqualTo("data:one\n\ndata:two\n\n");
    }

    @Test
    void anIdleStreamGetsHeartbeatsButNeverInsideAnEvent() throws IOException {
        assertThat(get("/silent").until(":\n\n:\n\n")).matches("(:\n\n)+");
        assertThat(get("/halves").until("\n\n:\n\n")).contains("data:first\ndata:second\n\n:\n\n");
    }

    @Test
    void clientsThatHaveGoneLeaveNothingBehind() throws IOException {
        for (String path : List.of("/events", "/silent", "/watched")) {
            get(path).head();
        }
        socket("/socket").head();
        awaitLive(4);

        hangUp();

        awaitLive(0);
    }

    @Test
    void theReleasedManualsExampleCanBeOpenedAndClosedAgainAndAgain() throws IOException {
        for (int turn = 0; turn < Integer.getInteger("guard.stream-turns", 310); turn++) {
            try (Client client = new Client(app.port(), "GET /watched", "Authorization: Bearer " + token)) {
                client.until("hello");
            }
        }
        awaitLive(0);
    }

    @Test
    void aUsersOldestStreamMakesRoomAndNoneCountsAsAWatch() throws IOException {
        String clerk = sessions().forAccount("staff").login(Login.of(user)).accessToken();
        List<Client> streams = new ArrayList<>();
        for (int turn = 0; turn < 257; turn++) {
            streams.add(get("/admin/events", clerk));
            streams.get(turn).until("hello");
        }

        streams.get(0).toTheEnd();
        awaitLive(256);
        sessions()
                .watch(sessions().forAccount("staff").authenticate(clerk), why -> {})
                .close();
        app.bean(Publishers.class).later.tryEmitNext("goodbye").orThrow();
        streams.get(1).until("goodbye");
    }

    @Test
    void clientsThatReadNothingHoldUpNoOtherClosing() throws IOException {
        for (int turn = 0; turn < 12; turn++) {
            get("/flood").head();
        }
        Client reading = get("/events");
        reading.until(":\n\n".repeat(5));

        sessions().kick(user);

        reading.toTheEnd();
        hangUp();
        awaitLive(0);
    }

    @ParameterizedTest
    @CsvSource({
        "http://evil.test, X-None: 1, 403",
        "https://evil.test, Sec-Fetch-Site: cross-site, 403",
        "http://blog.shop.test, Sec-Fetch-Site: same-site, 403",
        "https://shop.test:8443, X-None: 1, 403",
        "null, X-None: 1, 403",
        "http://shop.test, X-None: 1, 101",
        "https://shop.test, X-None: 1, 101",
        "https://app.test, Sec-Fetch-Site: cross-site, 101"
    })
    void onlyItsOwnOrATrustedOriginOpensAWebSocketWithTheCookie(String origin, String site, int status)
            throws IOException {
        for (String path : socketPaths()) {
            Client client =
                    kept(Client.webSocket(app.port(), path, "Cookie: guard_token=" + token, "Origin: " + origin, site));

            assertThat(client.status()).as(path).isEqualTo(status);
        }
    }

    List<String> socketPaths() {
        return List.of("/socket");
    }

    @Test
    void anyOriginOpensAWebSocketWithATokenThatItWasGiven() throws IOException {
        Client client = kept(Client.webSocket(
                app.port(),
                "/socket",
                "Authorization: Bearer " + token,
                "Origin: http://evil.test",
                "Sec-WebSocket-Protocol: chat"));
        assertThat(client.head()).contains(" 101", "sec-websocket-protocol: chat");

        client.send("echo");

        assertThat(client.frame()).isEqualTo("echo");
    }
}
