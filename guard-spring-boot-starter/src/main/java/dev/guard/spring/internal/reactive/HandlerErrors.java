package dev.guard.spring.internal.reactive;

import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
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

    /**
     * Has the adapter call the handler. Guard sees what that throws at once, and what its result fails with later.
     *
     * @param usual WebFlux's adapter for controllers, to which one of the application's own may pass the call on
     */
    Mono<HandlerResult> call(
            HandlerAdapter adapter,
            @Nullable RequestMappingHandlerAdapter usual,
            ServerWebExchange exchange,
            Object handler) {
        if (usual == null || !(handler instanceof HandlerMethod method)) {
            return adapter.handle(exchange, handler).map(this::guarded);
        }
        StandIn standIn = new StandIn(method);
        Mono<HandlerResult> call = adapter.handle(exchange, standIn);
        standIn.running = true;
        return call.flatMap(result -> {
            standIn.running = false;
            Throwable thrown = standIn.catcher.thrown;
            DispatchExceptionHandler theirs =
                    (same, error) -> handleException(usual, exchange, error, method, result.getBindingContext());
            return thrown == null
                    ? Mono.just(guarded(result))
                    : guard.apply(theirs).handleError(exchange, thrown);
        });
    }

    /** A way past all advice: WebFlux gives advice the error of an adapter, but not that of this result. */
    static Mono<HandlerResult> failingResult(Throwable error) {
        Catcher catcher = new Catcher();
        Method caught = ClassUtils.getMethod(Catcher.class, "caught", Throwable.class);
        return Mono.just(new HandlerResult(catcher, catcher.caught(error), new MethodParameter(caught, -1)));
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

    /** Names the real controller to all who ask, except to WebFlux's search for an exception handler. */
    private static final class StandIn extends HandlerMethod {
        final Catcher catcher = new Catcher();

        /** Usually nobody but that search asks while this is true, so a call that succeeds pays for no look at the stack. */
        volatile boolean running;

        StandIn(HandlerMethod method) {
            super(method);
        }

        @Override
        public Class<?> getBeanType() {
            return isCatching() ? Catcher.class : super.getBeanType();
        }

        @Override
        public Object getBean() {
            return isCatching() ? catcher : super.getBean();
        }

        /** An application's adapter may prepare the call late, and must then still find the controller's binders and models. */
        private boolean isCatching() {
            return running
                    && StackWalker.getInstance()
                            .walk(frames -> frames.limit(3) // this method, the getter, and who asks
                                    .anyMatch(frame -> frame.getMethodName().equals("getExceptionHandlerMethod")));
        }
    }

    static final class Catcher {
        private volatile @Nullable Throwable thrown;

        @ExceptionHandler
        public Mono<ResponseEntity<Void>> caught(Throwable error) {
            thrown = error;
            return Mono.error(error);
        }
    }
}
