package dev.guard.spring.internal.reactive;

import dev.guard.spring.internal.request.RequestView;
import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Guard's one filter. It runs the checks in their order, and leaves the request and its user in the Reactor context. */
public final class GuardWebFilter implements WebFilter, Ordered {

    /** After Spring Security, at -100, and after the filter by which Spring Cloud Gateway weighs routes, at 10001. */
    public static final int ORDER = 10_100;

    private final List<ExchangeCheck> checks;
    private final RefusalAnswers refusals;
    private final SkippedCors cors;

    GuardWebFilter(List<ExchangeCheck> checks, RefusalAnswers refusals, SkippedCors cors) {
        this.checks = checks;
        this.refusals = refusals;
        this.cors = cors;
    }

    @Override
    public int getOrder() {
        return ORDER;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        // WebFlux answers a preflight itself, and never hands one to a handler or forwards it.
        if (CorsUtils.isPreFlightRequest(exchange.getRequest())) {
            return chain.filter(exchange);
        }
        ExchangeView view = ExchangeView.begin(exchange);
        Mono<Void> checked =
                exchange.getPrincipal().doOnNext(view::setPrincipal).then();
        for (ExchangeCheck check : checks) {
            checked = checked.then(Mono.defer(() -> check.check(exchange)));
        }
        return checked.thenReturn(true)
                .onErrorResume(
                        refusals::isRefusal,
                        refusal -> refuse(exchange, refusal).thenReturn(false))
                .flatMap(passed -> passed ? chain.filter(exchange).contextWrite(view::addTo) : Mono.empty())
                .doOnError(error -> view.response().markFailed(error))
                .contextWrite(context -> context.put(RequestView.class, view));
    }

    private Mono<Void> refuse(ServerWebExchange exchange, Throwable refusal) {
        return cors.before(exchange, filtered -> refusals.answer(filtered, refusal));
    }
}
