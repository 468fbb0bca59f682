package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeView;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Looks ahead, from Guard's filter, for the controller method or actuator operation that a request will reach. */
final class LikelyHandler {
    private static final Object WITHOUT_ANNOTATIONS = new Object();

    private LikelyHandler() {}

    /** Never empty: an object that has no annotations stands for any other handler. */
    static Mono<Object> of(ServerWebExchange exchange, Dispatchers dispatchers) {
        return dispatchers
                .of(exchange)
                .annotatedHandlerOf(exchange)
                .doOnNext(ExchangeView.of(exchange).response()::expectHandler)
                .onErrorComplete(ResponseStatusException.class)
                .defaultIfEmpty(WITHOUT_ANNOTATIONS);
    }
}
