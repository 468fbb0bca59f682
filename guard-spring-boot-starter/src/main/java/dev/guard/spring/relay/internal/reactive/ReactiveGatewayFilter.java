package dev.guard.spring.relay.internal.reactive;

import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.HeaderAccess;
import dev.guard.spring.internal.request.RequestView.Addresses;
import dev.guard.spring.relay.internal.ForwardedPrefix;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Distrusts what a client can tell a WebFlux gateway. It removes {@code Guard-Service}, so that a leaked token is no use
 * outside, and keeps a forwarded prefix from hiding a part of the path.
 */
public final class ReactiveGatewayFilter implements WebFilter, Ordered {
    private final String basePath;

    public ReactiveGatewayFilter(String basePath) {
        String name = StringUtils.trimTrailingCharacter(StringUtils.trimLeadingCharacter(basePath.strip(), '/'), '/');
        this.basePath = name.isEmpty() ? "" : "/" + name;
    }

    /** Takes what the gateway gives a filter of headers. */
    public static Addresses addressesOf(Object exchange) {
        return ExchangeView.of((ServerWebExchange) exchange).addresses();
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        RequestPath path;
        try {
            path = exchange.getRequest().getPath();
        } catch (IllegalArgumentException prefixIsNoPath) {
            exchange.getResponse().setStatusCode(HttpStatus.BAD_REQUEST);
            return exchange.getResponse().setComplete();
        }
        PathContainer withPrefix =
                ForwardedPrefix.pathWith(basePath, path.contextPath().value(), path.value());
        if (withPrefix != null) {
            ExchangeView.alsoRouteBy(exchange, withPrefix);
        }
        if (exchange.getRequest().getHeaders().getFirst(ServiceTokens.HEADER) == null) {
            return chain.filter(exchange);
        }
        return chain.filter(exchange.mutate()
                .request(without -> without.headers(headers -> HeaderAccess.remove(headers, ServiceTokens.HEADER)))
                .build());
    }
}
