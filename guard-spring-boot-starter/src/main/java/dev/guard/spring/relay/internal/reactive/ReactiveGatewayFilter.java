package dev.guard.spring.relay.internal.reactive;

import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.HeaderAccess;
import org.springframework.core.Ordered;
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
        this.basePath = StringUtils.trimTrailingCharacter(StringUtils.trimLeadingCharacter(basePath.strip(), '/'), '/');
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        // Spring can make a context path of a client's X-Forwarded-Prefix. The gateway's routes match the path
        // with it, and controllers the path without it, so Guard must judge both.
        String contextPath = exchange.getRequest().getPath().contextPath().value();
        if (!contextPath.isEmpty() && !contextPath.equals("/" + basePath)) {
            ExchangeView.routeByWholePath(exchange);
        }
        if (exchange.getRequest().getHeaders().getFirst(ServiceTokens.HEADER) == null) {
            return chain.filter(exchange);
        }
        return chain.filter(exchange.mutate()
                .request(without -> without.headers(headers -> HeaderAccess.remove(headers, ServiceTokens.HEADER)))
                .build());
    }
}
