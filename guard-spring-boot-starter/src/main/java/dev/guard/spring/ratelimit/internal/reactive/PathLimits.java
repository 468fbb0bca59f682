package dev.guard.spring.ratelimit.internal.reactive;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.reactive.ExchangeCheck;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.Waits;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.PathRule;
import dev.guard.spring.ratelimit.internal.Rule;
import dev.guard.spring.ratelimit.internal.Rules;
import dev.guard.spring.ratelimit.internal.Settlement;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Applies the limits that have paths. */
final class PathLimits implements ExchangeCheck {
    private final CheckOrder order;
    private final List<PathRule> paths;
    private final Enforcer enforcer;

    PathLimits(CheckOrder order, Rules rules, Enforcer enforcer) {
        this.order = order;
        this.paths = PathRule.at(order, rules);
        this.enforcer = enforcer;
    }

    @Override
    public CheckOrder order() {
        return order;
    }

    @Override
    public Mono<Void> check(ServerWebExchange exchange) {
        List<Rule> matching = paths.isEmpty()
                ? List.of()
                : PathRule.matching(paths, exchange.getRequest().getMethod().name(), ExchangeView.pathOf(exchange));
        if (matching.isEmpty()) {
            return Mono.empty();
        }
        ExchangeView view = ExchangeView.of(exchange);
        return Waits.of(() -> enforcer.admitAsync(matching, Call.of(view), true))
                .map(Supplier::get)
                .doOnNext(Settlement::settleWhenAnswered)
                .then();
    }
}
