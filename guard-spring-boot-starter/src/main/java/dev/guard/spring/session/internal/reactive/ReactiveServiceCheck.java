package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeCheck;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.ServiceCheck;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** {@code @RequireService} on WebFlux. */
@ConditionalOnWebFlux
@ConditionalOnBean(AuthSettings.class)
public final class ReactiveServiceCheck implements ExchangeCheck {
    private final ServiceCheck services;
    private final LoginRules rules;
    private final Dispatchers dispatchers;

    ReactiveServiceCheck(ServiceCheck services, LoginRules rules, Dispatchers dispatchers) {
        this.rules = rules;
        this.dispatchers = dispatchers;
        this.services = services;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.SERVICE;
    }

    @Override
    public Mono<Void> check(ServerWebExchange exchange) {
        return rules.hasRuleFor(new ExchangeTokenRequest(exchange))
                ? LikelyHandler.of(exchange, dispatchers).flatMap(handler -> checkHandler(exchange, handler))
                : Mono.empty();
    }

    @Override
    public Mono<Void> checkHandler(ServerWebExchange exchange, Object handler) {
        services.check(handler, new ExchangeTokenRequest(exchange));
        return Mono.empty();
    }
}
