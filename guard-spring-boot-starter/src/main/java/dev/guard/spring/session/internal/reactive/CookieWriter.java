package dev.guard.spring.session.internal.reactive;

import dev.guard.session.GuardUser;
import dev.guard.session.Tokens;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.session.internal.WebAccounts;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Sets the cookie on the subscriber's response after a login or a refresh, and clears it after a logout. */
final class CookieWriter {
    private final WebAccounts accounts;

    CookieWriter(WebAccounts accounts) {
        this.accounts = accounts;
    }

    Mono<Tokens> issued(Tokens tokens) {
        return send(exchange -> accounts.cookieToSet(tokens, new ExchangeTokenRequest(exchange)))
                .thenReturn(tokens);
    }

    Mono<Void> loggedOut(GuardUser user) {
        return send(exchange ->
                accounts.cookieToClear(user.sessionId(), exchange.getAttribute(ExchangeView.USER_ATTRIBUTE)));
    }

    private static Mono<Void> send(Function<ServerWebExchange, Optional<String>> header) {
        return Mono.deferContextual(context -> {
            if (ExchangeView.in(context) instanceof ExchangeView request
                    && !request.exchange().getResponse().isCommitted()) {
                HttpHeaders headers = request.exchange().getResponse().getHeaders();
                header.apply(request.exchange()).ifPresent(value -> headers.add(HttpHeaders.SET_COOKIE, value));
            }
            return Mono.empty();
        });
    }
}
