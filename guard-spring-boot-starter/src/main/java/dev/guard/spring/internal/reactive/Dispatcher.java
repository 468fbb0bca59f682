package dev.guard.spring.internal.reactive;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The beans by which WebFlux serves the requests of one application context, in their order. The actuator has a context of
 * its own where it has its own port, and Guard's filter serves that one too.
 */
public final class Dispatcher {
    private final ApplicationContext context;
    private final List<HandlerMapping> mappings;
    private final List<HandlerAdapter> adapters;
    private final @Nullable RequestMappingHandlerAdapter controllerAdapter;
    private final List<HandlerResultHandler> resultHandlers;

    Dispatcher(ApplicationContext context) {
        this.context = context;
        this.mappings = sorted(HandlerMapping.class);
        this.adapters = sorted(HandlerAdapter.class).stream()
                .filter(adapter -> !(adapter instanceof CheckingAdapter))
                .toList();
        this.controllerAdapter = sorted(RequestMappingHandlerAdapter.class).stream()
                .findFirst()
                .map(this::controllerAdapterBehind)
                .orElse(null);
        this.resultHandlers = sorted(HandlerResultHandler.class);
    }

    private <T> List<T> sorted(Class<T> type) {
        return BeanFactoryUtils.beansOfTypeIncludingAncestors(context, type, true, false).values().stream()
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList();
    }

    /** The controller method or actuator operation that matches; empty if none does. It fails as WebFlux would, as with a 405. */
    public Mono<Object> annotatedHandlerOf(ServerWebExchange exchange) {
        return handlerOf(exchange, RequestMappingInfoHandlerMapping.class);
    }

    /** A mapping adds the CORS headers when it finds a handler, from its own settings and the handler's. */
    Mono<Object> handlerOf(ServerWebExchange exchange, Class<? extends HandlerMapping> among) {
        return Flux.fromIterable(mappings)
                .filter(among::isInstance)
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next();
    }

    HandlerAdapter adapterFor(Object handler) {
        for (HandlerAdapter adapter : adapters) {
            if (adapter.supports(handler)) {
                return adapter;
            }
        }
        throw new IllegalStateException("No HandlerAdapter: " + handler);
    }

    /** This adapter itself if it is WebFlux's for controllers, or else the first that is. Null if there is none. */
    @Nullable
    RequestMappingHandlerAdapter controllerAdapterBehind(HandlerAdapter chosen) {
        Object target = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(chosen), chosen);
        return target instanceof RequestMappingHandlerAdapter own ? own : controllerAdapter;
    }

    /** Turns what a method returned into the response. */
    public Mono<Void> render(ServerWebExchange exchange, HandlerResult result) {
        return resultHandlers.stream()
                .filter(handler -> handler.supports(result))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No HandlerResultHandler for " + result.getReturnType()))
                .handleResult(exchange, result);
    }
}
