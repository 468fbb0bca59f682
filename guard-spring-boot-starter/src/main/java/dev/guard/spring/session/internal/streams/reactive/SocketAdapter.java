package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.spring.session.internal.streams.SessionStreams;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.server.support.WebSocketHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Hands each {@link WebSocketHandler} on to the application's adapter, inside a {@link WatchedSocket}. */
final class SocketAdapter implements HandlerAdapter, Ordered {
    private final SingletonSupplier<List<WebSocketHandlerAdapter>> adapters;
    private final SessionStreams streams;

    SocketAdapter(ObjectProvider<WebSocketHandlerAdapter> adapters, SessionStreams streams) {
        this.adapters = SingletonSupplier.of(() -> adapters.orderedStream().toList());
        this.streams = streams;
    }

    /** Only the adapter that runs Guard's checks comes earlier. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    public boolean supports(Object handler) {
        return handler instanceof WebSocketHandler && adapterFor(handler).isPresent();
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        return adapterFor(handler)
                .orElseThrow()
                .handle(exchange, WatchedSocket.around((WebSocketHandler) handler, exchange, streams));
    }

    private Optional<WebSocketHandlerAdapter> adapterFor(Object handler) {
        return adapters.obtain().stream()
                .filter(adapter -> adapter.supports(handler))
                .findFirst();
    }
}
