package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.HeaderAccess;
import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.session.internal.TokenRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpCookie;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;

/** A WebFlux request, as the rules of the login see it. */
public record ExchangeTokenRequest(ServerWebExchange exchange) implements TokenRequest {

    @Override
    public String method() {
        return exchange.getRequest().getMethod().name();
    }

    @Override
    public RoutedPath path() {
        return ExchangeView.pathOf(exchange);
    }

    @Override
    public @Nullable String query() {
        return exchange.getRequest().getURI().getRawQuery();
    }

    @Override
    public @Nullable String header(String name) {
        return exchange.getRequest().getHeaders().getFirst(name);
    }

    @Override
    public List<String> headers(String name) {
        return HeaderAccess.lines(exchange.getRequest().getHeaders(), name);
    }

    @Override
    public List<String> cookies(String name) {
        return exchange.getRequest().getCookies().getOrDefault(name, List.of()).stream()
                .map(HttpCookie::getValue)
                .toList();
    }

    @Override
    public boolean isCrossOrigin() {
        try {
            return CorsUtils.isCorsRequest(exchange.getRequest());
        } catch (IllegalArgumentException | IllegalStateException malformedOrigin) {
            return true;
        }
    }
}
