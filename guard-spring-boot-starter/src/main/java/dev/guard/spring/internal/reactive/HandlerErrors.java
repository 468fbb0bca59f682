package dev.guard.spring.internal.reactive;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Shows Guard the errors of a handler before any {@code @ExceptionHandler} gets them.
 *
 * <p>If a controller method throws, WebFlux runs those methods inside its adapter, the controller's own first, and tells
 * nobody what they were given. So the adapter gets a {@link StandIn} for the controller method, which leads it to {@link
 * Catcher} instead.
 */
final class HandlerErrors {
    /** The only way to one controller's exception handlers, with all the parameters that WebFlux gives them. */
    private static final Method HANDLE_EXCEPTION = Objects.requireNonNull(
            ReflectionUtils.findMethod(
                    RequestMappingHandlerAdapter.class,
                    "handleException",
                    ServerWebExchange.class,
                    Throwable.class,
                    HandlerMethod.class,
                    BindingContext.class),
            "Guard does not know this version of WebFlux's RequestMappingHandlerAdapter");

    static {
        ReflectionUtils.makeAccessible(HANDLE_EXCEPTION);
    }

    private final UnaryOperator<DispatchExceptionHandler> guard;

    /** @param guard puts Guard before the application's exception handlers */
    HandlerErrors(UnaryOperator<DispatchExceptionHandler> guard) {
        this.guard = guard;
    }

    /** Has the adapter call the handler. Guard sees what that throws at once, and what its result fails with later. */
    Mono<HandlerResult> call(HandlerAdapter adapter, ServerWebExchange exchange, Object handler) {
        Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(adapter), adapter);
        if (!(target instanceof RequestMappingHandlerAdapter usual && handler instanceof HandlerMethod method)) {
            return adapter.handle(exchange, handler).map(this::guarded);
        }
        StandIn standIn = new StandIn(method);
        Mono<HandlerResult> call = adapter.handle(exchange, standIn);
        standIn.leadToCatcher();
        return call.flatMap(result -> {
            DispatchExceptionHandler theirs =
                    (same, error) -> handleException(usual, exchange, error, method, result.getBindingContext());
            return result.getReturnValue() instanceof Thrown thrown
                    ? guard.apply(theirs).handleError(exchange, thrown.error())
                    : Mono.just(result.setExceptionHandler(guard.apply(theirs)));
        });
    }

    private HandlerResult guarded(HandlerResult result) {
        DispatchExceptionHandler theirs = result.getExceptionHandler();
        return theirs == null ? result : result.setExceptionHandler(guard.apply(theirs));
    }

    @SuppressWarnings("unchecked") // the method's own return type
    private static Mono<HandlerResult> handleException(RequestMappingHandlerAdapter adapter, Object... arguments) {
        return (Mono<HandlerResult>)
                Objects.requireNonNull(ReflectionUtils.invokeMethod(HANDLE_EXCEPTION, adapter, arguments));
    }

    /** The adapter asks for the controller twice: while it prepares the call, and after an exception. */
    private static final class StandIn extends HandlerMethod {
        private boolean prepared;
        private volatile boolean catching;

        StandIn(HandlerMethod method) {
            super(method);
        }

        /** A subclass of the adapter may prepare the call later. It must still find the controller's binders and models. */
        void leadToCatcher() {
            catching = prepared;
        }

        @Override
        public Class<?> getBeanType() {
            prepared = true;
            return catching ? Catcher.class : super.getBeanType();
        }

        @Override
        public Object getBean() {
            return catching ? new Catcher() : super.getBean();
        }
    }

    static final class Catcher {
        @ExceptionHandler
        public Thrown caught(Throwable error) {
            return new Thrown(error);
        }
    }

    record Thrown(Throwable error) {}
}
