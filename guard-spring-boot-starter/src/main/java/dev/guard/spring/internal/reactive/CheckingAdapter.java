package dev.guard.spring.internal.reactive;

import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands before every handler, as an interceptor does in Spring MVC. A filter cannot know for sure which handler will be
 * chosen, since a later one may change the request. So the annotations are judged here, on the handler that will run.
 */
final class CheckingAdapter implements HandlerAdapter, DispatchExceptionHandler, Ordered {
    private final List<ExchangeCheck> checks;
    private final Dispatchers dispatchers;
    private final WorkerHandlers workers;
    private final RefusalAnswers refusals;
    private final HandlerErrors errors = new HandlerErrors(this::before);

    CheckingAdapter(
            List<ExchangeCheck> checks, Dispatchers dispatchers, WorkerHandlers workers, RefusalAnswers refusals) {
        this.checks = checks;
        this.dispatchers = dispatchers;
        this.workers = workers;
        this.refusals = refusals;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean supports(Object handler) {
        return true;
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        ExchangeResponse response = ExchangeView.of(exchange).response();
        return Mono.defer(() -> {
                    response.dispatchBegan(handler);
                    return checkFrom(0, exchange, handler);
                })
                .map(response::watch);
    }

    /** Comes before the other adapters for an error that has no result: of a check, or of the search for a handler. */
    @Override
    public Mono<HandlerResult> handleError(ServerWebExchange exchange, Throwable error) {
        return before((same, other) -> Mono.error(other)).handleError(exchange, error);
    }

    /** Runs the remaining checks and then the handler. Most checks pass at once, and add no stage to the request. */
    private Mono<HandlerResult> checkFrom(int first, ServerWebExchange exchange, Object handler) {
        for (int at = first; at < checks.size(); at++) {
            Mono<Void> check = checks.get(at).checkHandler(exchange, handler);
            if (!check.equals(Mono.<Void>empty())) {
                int next = at + 1;
                return check.then(Mono.defer(() -> checkFrom(next, exchange, handler)));
            }
        }
        ServerWebExchange read = exchange;
        for (ExchangeCheck check : checks) {
            read = check.forHandler(read, handler);
        }
        Dispatcher dispatcher = dispatchers.of(exchange);
        HandlerAdapter adapter = dispatcher.adapterFor(handler);
        return errors.call(
                workers.adapterFor(adapter, handler),
                dispatcher.controllerAdapterBehind(adapter),
                workers.exchangeFor(read, handler),
                handler);
    }

    /** Takes refusals first, so that a catch-all {@code @ExceptionHandler} does not see them. */
    private DispatchExceptionHandler before(DispatchExceptionHandler theirs) {
        return (exchange, error) -> {
            ExchangeView.of(exchange).response().markFailed(error);
            if (!refusals.isRefusal(error) || refusals.hasItsOwnHandler(exchange, error)) {
                return theirs.handleError(exchange, error);
            }
            // Once the response has begun, the refusal stays an error, which must break the connection.
            return refusals.answer(exchange, error)
                    .then(Mono.<HandlerResult>empty())
                    .onErrorResume(refusals::isRefusal, HandlerErrors::failingResult);
        };
    }
}
