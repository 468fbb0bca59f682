package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.spring.internal.reactive.GuardWebFilter;
import dev.guard.spring.session.internal.streams.SessionStreams;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Puts a {@link StreamResponse} round each response. */
final class StreamWebFilter implements WebFilter, Ordered {
    private final SessionStreams streams;

    StreamWebFilter(SessionStreams streams) {
        this.streams = streams;
    }

    @Override
    public int getOrder() {
        return GuardWebFilter.ORDER + 1;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return chain.filter(
                exchange.mutate().response(StreamResponse.of(exchange, streams)).build());
    }
}
