package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.reactive.ExchangeCheck;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.ServiceCheck;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** {@code @RequireService} on WebFlux. */
@ConditionalOnWebFlux
@ConditionalOnBean(AuthSettings.class)
public final class ReactiveServiceCheck implements ExchangeCheck {
    private final ServiceCheck services;

    ReactiveServiceCheck(ServiceCheck services) {
        this.services = services;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.SERVICE;
    }

    @Override
    public Mono<Void> checkHandler(ServerWebExchange exchange, Object handler) {
        services.check(handler, new ExchangeTokenRequest(exchange));
        return Mono.empty();
    }
}
