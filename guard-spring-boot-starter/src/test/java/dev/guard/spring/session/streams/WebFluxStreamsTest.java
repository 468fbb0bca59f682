package dev.guard.spring.session.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.session.GuardUser;
import dev.guard.spring.ReactiveGuardContext;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.testing.WebApp;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.MediaType;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.WebSocketSession;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

class WebFluxStreamsTest extends StreamsContract {

    @Override
    WebApp app() {
        return WebApp.of(Live.class, Publishers.class, Handlers.class, Sockets.class)
                .onWebFlux();
    }

    @RestController
    static class Handlers {
        private final ReactiveSessions sessions;
        private final Live live;
        private final WebSocketService service;

        Handlers(ReactiveSessions sessions, Live live, WebSocketService service) {
            this.sessions = sessions;
            this.live = live;
            this.service = service;
        }

        @GetMapping(path = "/watched", produces = "text/event-stream")
        Flux<String> watched(GuardUser user) {
            return live.counted(user, Flux.just("hello").concatWith(Flux.never()))
                    .takeUntilOther(sessions.watch(user));
        }

        /** As a gateway passes on what comes from a service. */
        @GetMapping({"/halves", "/flushed-halves"})
        Mono<Void> halves(ServerWebExchange exchange) {
            ServerHttpResponse response = exchange.getResponse();
            response.getHeaders().setContentType(MediaType.TEXT_EVENT_STREAM);
            Flux<DataBuffer> halves = Flux.concat(
                            Mono.just("data:first\n"),
                            Mono.just("data:second\n\n").delayElement(Duration.ofMillis(400)),
                            Mono.never())
                    .map(text -> response.bufferFactory().wrap(text.getBytes(StandardCharsets.UTF_8)));
            return exchange.getRequest().getPath().value().equals("/halves")
                    ? response.writeWith(halves)
                    : response.writeAndFlushWith(halves.map(Flux::just));
        }

        /** As a gateway upgrades. */
        @GetMapping("/proxied")
        Mono<Void> proxied(ServerWebExchange exchange, GuardUser user) {
            return service.handleRequest(
                    exchange, socket -> live.counted(user, Flux.never()).then());
        }

        /** It counts as live until its connection closes. */
        @GetMapping(path = "/stuck", produces = "text/event-stream")
        Flux<String> stuck(ServerHttpResponse response, GuardUser user) {
            Connection connection = ServerHttpResponseDecorator.getNativeResponse(response);
            live.of(user.id()).incrementAndGet();
            var unused = connection
                    .channel()
                    .closeFuture()
                    .addListener(closed -> live.of(user.id()).decrementAndGet());
            return Flux.just("x".repeat(100_000)).repeat();
        }

        @GetMapping("/zero-copy")
        Flux<String> zeroCopy(ServerHttpResponse response) {
            return Flux.just("sends files: " + (response instanceof ZeroCopyHttpOutputMessage));
        }
    }

    static class Sockets implements WebFluxConfigurer {
        @Bean
        WebSocketService webSocketService() {
            return getWebSocketService();
        }

        @Override
        public WebSocketService getWebSocketService() {
            return new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy());
        }

        @Bean
        SimpleUrlHandlerMapping echo(Live live) {
            WebSocketHandler echo = new WebSocketHandler() {
                @Override
                public List<String> getSubProtocols() {
                    return List.of("chat");
                }

                @Override
                public Mono<Void> handle(WebSocketSession socket) {
                    return ReactiveGuardContext.currentUser()
                            .flatMap(user -> socket.send(live.counted(user, socket.receive())
                                    .map(message -> socket.textMessage(message.getPayloadAsText()))));
                }
            };
            return new SimpleUrlHandlerMapping(Map.of("/socket", echo), -1);
        }
    }

    @Test
    void whatAGatewayPassesOnEndsTooAndSoDoesWhatIsStuck() throws IOException {
        Client events = get("/flushed-halves");
        Client socket = socket("/proxied");
        get("/stuck").head();
        assertThat(events.until("\n\n:\n\n")).contains("data:first\ndata:second\n\n:\n\n");
        awaitLive(2);

        sessions().kick(user);

        events.toTheEnd();
        assertThat(socket.frame()).isEqualTo("1008 session_revoked");
        awaitLive(0);
    }

    @Test
    void aNegativeHeartbeatStopsStartUp() {
        WebApp wrong = WebApp.of()
                .with("guard.auth.secret=0123456789abcdef0123456789abcdef", "guard.auth.streams.heartbeat=-1s");

        assertThatThrownBy(wrong::start).hasMessageContaining("guard.auth.streams.heartbeat is negative");
    }

    @Test
    void filesAreStillSentWithoutCopying() throws IOException {
        get("/zero-copy").until("sends files: true");
    }
}
