package dev.guard.spring.internal.reactive;

import dev.guard.GuardException;
import dev.guard.spring.internal.CheckOrder;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** A check on a WebFlux request. Every bean of this type runs, in its order, for every request but a CORS preflight. */
public interface ExchangeCheck {

    CheckOrder order();

    /** Runs in Guard's filter, and must not block. It refuses the request by failing with a {@link GuardException}. */
    default Mono<Void> check(ServerWebExchange exchange) {
        return Mono.empty();
    }

    /** Runs once WebFlux has chosen the handler, and again after a forward. It refuses in the same way, or by throwing. */
    default Mono<Void> checkHandler(ServerWebExchange exchange, Object handler) {
        return Mono.empty();
    }

    /** The exchange from which the handler's arguments are read, once all checks have passed. */
    default ServerWebExchange forHandler(ServerWebExchange exchange, Object handler) {
        return exchange;
    }
}
