package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.spring.internal.reactive.GuardWebFilter;
import dev.guard.spring.session.internal.streams.SessionStreams;
import java.net.URI;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Puts a {@link StreamResponse} round each response. */
final class StreamWebFilter implements WebFilter, Ordered {
    private static final String GATEWAYS_TARGET =
            "org.springframework.cloud.gateway.support.ServerWebExchangeUtils.gatewayRequestUrl";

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
        StreamResponse wrapped = StreamResponse.of(exchange, streams);
        return chain.filter(new ServerWebExchangeDecorator(exchange) {
            @Override
            public ServerHttpResponse getResponse() {
                // A gateway's SetStatus ignores a code such as 444 on a wrapped response.
                return isProxied(exchange) && !wrapped.isStream() ? exchange.getResponse() : wrapped;
            }
        });
    }

    /** A gateway copies its service's headers before it asks for the response, so there a stream is known in time. */
    private static boolean isProxied(ServerWebExchange exchange) {
        return exchange.getAttributes().get(GATEWAYS_TARGET) instanceof URI target
                && target.getScheme() != null
                && !target.getScheme().equals("forward");
    }
}
