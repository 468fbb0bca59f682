package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.session.internal.streams.OpenStream;
import dev.guard.spring.session.internal.streams.SessionStreams;
import java.util.List;
import org.springframework.web.reactive.socket.CloseStatus;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.WebSocketSession;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Closes one WebSocket when its session ends. */
record WatchedSocket(WebSocketHandler handler, ServerWebExchange exchange, GuardUser user, SessionStreams streams)
        implements WebSocketHandler {

    /** The handler itself if nobody is logged in. */
    static WebSocketHandler around(WebSocketHandler handler, ServerWebExchange exchange, SessionStreams streams) {
        GuardUser user = SessionStreams.userIn(exchange.getAttribute(ExchangeView.USER_ATTRIBUTE));
        return user == null || handler instanceof WatchedSocket
                ? handler
                : new WatchedSocket(handler, exchange, user, streams);
    }

    @Override
    public List<String> getSubProtocols() {
        return handler.getSubProtocols();
    }

    /** The handler has a moment to see the close and finish in its own way. After that it is cancelled. */
    @Override
    public Mono<Void> handle(WebSocketSession socket) {
        return Mono.defer(() -> {
            Sinks.Empty<Void> givenUp = Sinks.empty();
            OpenStream open = streams.open(user, null, why -> {
                var unused = socket.close(new CloseStatus(SessionStreams.CLOSE_STATUS, why.code()))
                        .onErrorComplete()
                        .subscribe();
                unused = StuckClients.dropLater(exchange)
                        .onErrorComplete()
                        .doFinally(signal -> givenUp.tryEmitEmpty())
                        .subscribe();
            });
            var unused = socket.closeStatus()
                    .onErrorComplete()
                    .doFinally(signal -> open.close())
                    .subscribe();
            return Mono.defer(() -> handler.handle(socket)).or(givenUp.asMono()).doFinally(signal -> open.close());
        });
    }
}
