package dev.guard.spring.internal.reactive;

import dev.guard.GuardException;
import java.lang.reflect.ParameterizedType;
import java.util.List;
import org.springframework.core.MethodParameter;
import org.springframework.core.Ordered;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands before every handler, as an interceptor does in Spring MVC. A filter cannot know for sure which handler will be
 * chosen, since a later one may change the request. So the annotations are judged here, on the handler that will run.
 */
final class CheckingAdapter implements HandlerAdapter, Ordered {
    private final List<ExchangeCheck> checks;
    private final Dispatchers dispatchers;
    private final WorkerHandlers workers;
    private final RefusalAnswers refusals;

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
                    response.dispatchBegan(handler, handler instanceof HandlerMethod method && !isVoid(method));
                    return checkFrom(0, exchange, handler);
                })
                .flatMap(result -> watch(exchange, result, handler))
                .onErrorResume(error -> failed(exchange, error, (same, other) -> Mono.error(other)));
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
        return workers.handle(dispatchers.of(exchange).adapterFor(handler), read, handler);
    }

    private static boolean isVoid(HandlerMethod method) {
        MethodParameter result = method.getReturnType();
        return method.isVoid()
                || (result.getGenericParameterType() instanceof ParameterizedType generic
                        && generic.getActualTypeArguments()[0] == Void.class);
    }

    /** The result is an exception handler's if the method has thrown. Its value may also fail later. */
    private Mono<HandlerResult> watch(ServerWebExchange exchange, HandlerResult result, Object handler) {
        ExchangeResponse response = ExchangeView.of(exchange).response();
        if (handler instanceof HandlerMethod chosen
                && result.getHandler() instanceof HandlerMethod ran
                && !ran.getMethod().equals(chosen.getMethod())) {
            GuardException refusal = response.handlersRefusal();
            response.markFailed(refusal);
            if (refusal != null) {
                return refusals.answer(exchange, refusal, result).then(Mono.empty());
            }
        }
        response.handlerReturned();
        DispatchExceptionHandler theirs = result.getExceptionHandler();
        if (theirs != null) {
            result.setExceptionHandler((same, error) -> failed(same, error, theirs));
        }
        return Mono.just(response.watch(result));
    }

    /** Takes refusals first, so that a catch-all {@code @ExceptionHandler} does not see them. */
    private Mono<HandlerResult> failed(
            ServerWebExchange exchange, Throwable error, DispatchExceptionHandler otherwise) {
        ExchangeView.of(exchange).response().markFailed(error);
        return refusals.isRefusal(error)
                ? refusals.answer(exchange, error).then(Mono.empty())
                : otherwise.handleError(exchange, error);
    }
}
