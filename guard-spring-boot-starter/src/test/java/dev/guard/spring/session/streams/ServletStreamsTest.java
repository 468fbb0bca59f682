package dev.guard.spring.session.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.support.Scheduler;
import dev.guard.session.GuardUser;
import dev.guard.session.SessionWatch;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.testing.WebApp;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import jakarta.websocket.OnError;
import jakarta.websocket.server.ServerEndpoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.websocket.servlet.WebSocketServletAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import org.springframework.web.socket.CloseStatus;
import org.springframework.web.socket.SubProtocolCapable;
import org.springframework.web.socket.TextMessage;
import org.springframework.web.socket.WebSocketHandler;
import org.springframework.web.socket.WebSocketSession;
import org.springframework.web.socket.config.annotation.EnableWebSocket;
import org.springframework.web.socket.config.annotation.EnableWebSocketMessageBroker;
import org.springframework.web.socket.config.annotation.StompEndpointRegistry;
import org.springframework.web.socket.config.annotation.WebSocketConfigurer;
import org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry;
import org.springframework.web.socket.config.annotation.WebSocketMessageBrokerConfigurer;
import org.springframework.web.socket.handler.TextWebSocketHandler;
import org.springframework.web.socket.messaging.SessionDisconnectEvent;
import org.springframework.web.socket.server.HandshakeInterceptor;
import org.springframework.web.socket.server.standard.ServerEndpointExporter;

class ServletStreamsTest extends StreamsContract {

    @Override
    WebApp app() {
        return WebApp.of(Live.class, Publishers.class, Handlers.class, Sockets.class)
                .withAutoConfiguration(WebSocketServletAutoConfiguration.class, TaskExecutionAutoConfiguration.class)
                .with("spring.task.execution.mode=force", "spring.task.execution.pool.core-size=40");
    }

    @Override
    List<String> socketPaths() {
        return List.of("/socket", "/endpoint", "/stomp/websocket");
    }

    @RestController
    static class Handlers {
        private final Sessions sessions;
        private final Live live;
        final CountDownLatch work = new CountDownLatch(1);

        Handlers(Sessions sessions, Live live) {
            this.sessions = sessions;
            this.live = live;
        }

        @GetMapping("/watched")
        SseEmitter watched(GuardUser user) throws IOException {
            SseEmitter events = new SseEmitter(0L);
            SessionWatch watch = sessions.watch(user, why -> events.complete());
            live.of(user.id()).incrementAndGet();
            events.onCompletion(() -> {
                watch.close();
                live.of(user.id()).decrementAndGet();
            });
            events.send("hello");
            return events;
        }

        @GetMapping("/emitter")
        Object emitter(GuardUser user) {
            SseEmitter events = new SseEmitter(0L);
            live.of(user.id()).incrementAndGet();
            events.onCompletion(live.of(user.id())::decrementAndGet);
            return events;
        }

        @GetMapping("/deferred")
        CompletableFuture<Object> deferred(GuardUser user) {
            return CompletableFuture.completedFuture(emitter(user));
        }

        @GetMapping("/halves")
        ResponseEntity<ResponseBodyEmitter> halves() throws IOException {
            ResponseBodyEmitter events = new ResponseBodyEmitter(0L);
            events.send("data:first\n");
            Scheduler.after(Duration.ofMillis(400), () -> {
                try {
                    events.send("data:second\n\n");
                } catch (IOException gone) {
                    events.completeWithError(gone);
                }
            });
            return ResponseEntity.ok().contentType(MediaType.TEXT_EVENT_STREAM).body(events);
        }

        @GetMapping("/blocking")
        void blocking(HttpServletResponse response, GuardUser user) throws IOException, InterruptedException {
            response.setContentType("text/event-stream");
            PrintWriter writer = response.getWriter();
            live.of(user.id()).incrementAndGet();
            while (!writer.checkError()) {
                writer.print("data:hello\n\n");
                writer.flush();
                work.await();
            }
            live.of(user.id()).decrementAndGet();
        }

        @GetMapping("/body")
        ResponseEntity<StreamingResponseBody> body(HttpServletResponse response, GuardUser user) {
            return ResponseEntity.ok().contentType(MediaType.APPLICATION_NDJSON).body(out -> {
                live.of(user.id()).incrementAndGet();
                try {
                    while (true) {
                        out.write("\"hello\"\n".getBytes(StandardCharsets.UTF_8));
                        response.flushBuffer();
                        work.await();
                    }
                } catch (InterruptedException stopped) {
                    Thread.currentThread().interrupt();
                } finally {
                    live.of(user.id()).decrementAndGet();
                }
            });
        }

        @GetMapping("/raw")
        void raw(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setContentType("text/event-stream");
            AsyncContext async = request.startAsync();
            async.setTimeout(0);
            async.getResponse().getWriter().print("data:hello\n\n");
            async.getResponse().flushBuffer();
        }

        /** Its session ends halfway. */
        @GetMapping("/sized")
        void sized(HttpServletResponse response, GuardUser user) throws IOException, InterruptedException {
            response.setContentType("application/x-ndjson");
            response.setContentLength(4);
            response.getOutputStream().print("1\n");
            CountDownLatch noticed = new CountDownLatch(1);
            sessions.watch(user, why -> Scheduler.after(Duration.ofMillis(100), noticed::countDown));
            sessions.logout(user);
            noticed.await();
            response.getOutputStream().print("2\n");
        }

        @GetMapping("/wrapped")
        String wrapped() {
            ServletRequestAttributes current =
                    (ServletRequestAttributes) RequestContextHolder.currentRequestAttributes();
            return current.getResponse().getClass().getSimpleName();
        }

        @GetMapping("/long-poll")
        CompletableFuture<String> longPoll() {
            return new CompletableFuture<String>().completeOnTimeout("no news", 400, TimeUnit.MILLISECONDS);
        }
    }

    static class OwnWrapper extends HttpServletResponseWrapper {
        OwnWrapper(HttpServletResponse response) {
            super(response);
        }
    }

    @ServerEndpoint("/endpoint")
    public static class Endpoint {
        @OnError
        public void hungUp(Throwable expected) {}
    }

    static class Echo extends TextWebSocketHandler implements SubProtocolCapable, HandshakeInterceptor {
        private final Live live;

        Echo(Live live) {
            this.live = live;
        }

        @Override
        public boolean beforeHandshake(
                ServerHttpRequest request,
                ServerHttpResponse response,
                WebSocketHandler handler,
                Map<String, Object> attributes) {
            attributes.put("user", GuardContext.currentUser().id());
            return true;
        }

        @Override
        public void afterHandshake(
                ServerHttpRequest request, ServerHttpResponse response, WebSocketHandler handler, Exception failure) {}

        @Override
        public List<String> getSubProtocols() {
            return List.of("chat");
        }

        @Override
        public void afterConnectionEstablished(WebSocketSession socket) {
            live.of((String) socket.getAttributes().get("user")).incrementAndGet();
        }

        @Override
        protected void handleTextMessage(WebSocketSession socket, TextMessage message) throws IOException {
            socket.sendMessage(message);
        }

        @Override
        public void afterConnectionClosed(WebSocketSession socket, CloseStatus status) {
            live.of((String) socket.getAttributes().get("user")).decrementAndGet();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableWebSocket
    @EnableWebSocketMessageBroker
    static class Sockets implements WebSocketConfigurer, WebSocketMessageBrokerConfigurer {
        final Echo echo;
        final Queue<CloseStatus> disconnects = new ConcurrentLinkedQueue<>();

        Sockets(Live live) {
            echo = new Echo(live);
        }

        @Override
        public void registerWebSocketHandlers(WebSocketHandlerRegistry registry) {
            registry.addHandler(echo, "/socket").addInterceptors(echo).setAllowedOrigins("*");
            registry.addHandler(echo, "/sockjs").addInterceptors(echo).withSockJS();
        }

        @Override
        public void registerStompEndpoints(StompEndpointRegistry registry) {
            registry.addEndpoint("/stomp").setAllowedOriginPatterns("*").withSockJS();
        }

        @EventListener
        void disconnected(SessionDisconnectEvent event) {
            disconnects.add(event.getCloseStatus());
        }

        @Bean
        Filter wrapping() {
            return (request, response, chain) ->
                    chain.doFilter(request, new OwnWrapper((HttpServletResponse) response));
        }

        @Bean
        ServerEndpointExporter endpoints() {
            ServerEndpointExporter exporter = new ServerEndpointExporter();
            exporter.setAnnotatedEndpointClasses(Endpoint.class);
            return exporter;
        }

        @Bean
        RouterFunction<ServerResponse> functional() {
            return RouterFunctions.route()
                    .GET("/functional", request -> ServerResponse.sse(events -> {}, Duration.ZERO))
                    .build();
        }
    }

    @Test
    void aStreamEndsHoweverItIsWritten() throws IOException {
        List<String> paths = List.of("/emitter", "/deferred", "/watched", "/functional", "/blocking", "/body", "/raw");
        List<Client> streams = paths.stream().map(this::get).toList();
        for (Client stream : streams) {
            assertThat(stream.head()).contains(" 200", "chunked");
        }

        sessions().kick(user);

        for (Client stream : streams) {
            assertThat(withoutHeartbeats(stream.toTheEnd())).isIn("", "data:hello\n\n", "\"hello\"\n");
        }
        app.bean(Handlers.class).work.countDown();
        awaitLive(0);
    }

    @Test
    void linesOfAKnownLengthAreADownload() {
        assertThat(app.http().bearer(token).get("/sized").body()).isEqualTo("1\n2\n");
    }

    @Test
    void theApplicationCanStillCastAResponseToItsOwnWrapper() {
        assertThat(app.http().bearer(token).get("/wrapped").body()).isEqualTo("OwnWrapper");
    }

    @Test
    void aLongPollIsNoStreamWhateverItAccepts() throws IOException {
        assertThat(app.http()
                        .bearer(token)
                        .header("Accept", "text/plain, text/event-stream;q=0.5")
                        .get("/long-poll")
                        .body())
                .isEqualTo("no news");
    }

    @Test
    void stompAndEachTransportOfSockJsEndToo() throws IOException {
        String bearer = "Authorization: Bearer " + token;
        Client stomp = socket("/stomp/websocket");
        Client framed = socket("/sockjs/0/a/websocket");
        Client events = get("/sockjs/0/b/eventsource");
        Client streaming = kept(new Client(app.port(), "POST /sockjs/0/c/xhr_streaming", bearer, "Content-Length: 0"));
        assertThat(app.http().bearer(token).post("/sockjs/0/d/xhr").body()).isEqualTo("o\n");
        stomp.head();
        stomp.send("CONNECT\naccept-version:1.2\n\n\0");
        assertThat(stomp.frame()).startsWith("CONNECTED");
        assertThat(framed.frame()).isEqualTo("o");
        awaitLive(4);

        sessions().kick(user);

        assertThat(stomp.frame()).isEqualTo("1008 session_revoked");
        assertThat(List.of(framed.frame(), framed.frame()))
                .containsExactly("c[1008,\"session_revoked\"]", "1008 session_revoked");
        assertThat(List.of(events.toTheEnd(), streaming.toTheEnd()))
                .allMatch(text -> text.contains("c[1008,\"session_revoked\"]"));
        awaitLive(0);
        await().until(() -> app.bean(Sockets.class).disconnects.contains(new CloseStatus(1008, "session_revoked")));
    }
}
