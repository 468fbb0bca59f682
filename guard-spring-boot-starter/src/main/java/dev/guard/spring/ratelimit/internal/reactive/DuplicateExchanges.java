package dev.guard.spring.ratelimit.internal.reactive;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.reactive.ExchangeCheck;
import dev.guard.spring.internal.request.SentArguments;
import dev.guard.spring.ratelimit.internal.DuplicateRules;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Has WebFlux note what a client sends to a handler whose duplicates go by its arguments. It refuses nothing. */
final class DuplicateExchanges implements ExchangeCheck {

    private final DuplicateRules rules;
    private final FormParameters forms;

    DuplicateExchanges(DuplicateRules rules, FormParameters forms) {
        this.rules = rules;
        this.forms = forms;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.REJECT_DUPLICATES;
    }

    @Override
    public Mono<Void> checkHandler(ServerWebExchange exchange, Object handler) {
        if (handler instanceof HandlerMethod method
                && rules.compareArgumentsOf(method.getMethod(), method.getBeanType())) {
            ReactiveDuplicateInput input = new ReactiveDuplicateInput(method, exchange, forms::isForm);
            exchange.getAttributes().put(SentArguments.ATTRIBUTE, input);
            return input.readLateParts();
        }
        return Mono.empty();
    }

    @Override
    public ServerWebExchange forHandler(ServerWebExchange exchange, Object handler) {
        return exchange.getAttribute(SentArguments.ATTRIBUTE) instanceof ReactiveDuplicateInput input
                        && input.isFor(handler)
                ? input.watching(exchange)
                : exchange;
    }
}
