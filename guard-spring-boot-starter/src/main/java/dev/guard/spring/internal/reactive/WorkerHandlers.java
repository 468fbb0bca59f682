package dev.guard.spring.internal.reactive;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.util.MultiValueMap;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.result.method.InvocableHandlerMethod;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * Runs on a worker the controller methods whose annotation has to block. An advice on a method that returns a plain value
 * cannot answer later, and has no Reactor context to find the request in. On the worker it may wait, and the request is the
 * thread's own, as on servlets.
 */
final class WorkerHandlers {
    private static final Scheduler SCHEDULER = new RequestScheduler();

    /** Before Spring 6.1.6, only the binding starts there. The method then runs on whichever thread has read the body. */
    private static final boolean INVOKES_ON_ITS_SCHEDULER =
            ClassUtils.hasMethod(InvocableHandlerMethod.class, "setInvocationScheduler", Scheduler.class);

    private final ApplicationContext context;
    private final List<BlockingAdvice> advice;
    private final Map<RequestMappingHandlerAdapter, HandlerAdapter> copies = new ConcurrentHashMap<>();

    WorkerHandlers(ApplicationContext context, List<BlockingAdvice> advice) {
        this.context = context;
        this.advice = advice;
    }

    /** One that calls the handler on a worker if it must, and otherwise the usual one. */
    HandlerAdapter adapterFor(HandlerAdapter adapter, Object handler) {
        return adapter instanceof RequestMappingHandlerAdapter usual && blocks(handler)
                ? copies.computeIfAbsent(usual, this::onWorkers)
                : adapter;
    }

    ServerWebExchange exchangeFor(ServerWebExchange exchange, Object handler) {
        return INVOKES_ON_ITS_SCHEDULER || !blocks(handler) ? exchange : new BodyOnWorkers(exchange);
    }

    private boolean blocks(Object handler) {
        return handler instanceof HandlerMethod method && advice.stream().anyMatch(each -> each.isOn(method));
    }

    /** A copy, because an adapter has one scheduler, which is the application's to choose. */
    private HandlerAdapter onWorkers(RequestMappingHandlerAdapter usual) {
        RequestMappingHandlerAdapter copy = new RequestMappingHandlerAdapter();
        BeanUtils.copyProperties(usual, copy);
        copy.setApplicationContext(context);
        // The public setter takes an Executor, which cannot tell whose task it is given.
        new DirectFieldAccessor(copy).setPropertyValue("scheduler", SCHEDULER);
        copy.setBlockingMethodPredicate(method -> true);
        try {
            copy.afterPropertiesSet();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        return copy;
    }

    private static final class BodyOnWorkers extends ServerWebExchangeDecorator {
        BodyOnWorkers(ServerWebExchange exchange) {
            super(exchange);
        }

        @Override
        public ServerHttpRequest getRequest() {
            return new ServerHttpRequestDecorator(super.getRequest()) {
                @Override
                public Flux<DataBuffer> getBody() {
                    return super.getBody().publishOn(SCHEDULER);
                }
            };
        }

        @Override
        public Mono<MultiValueMap<String, String>> getFormData() {
            return super.getFormData().publishOn(SCHEDULER);
        }

        @Override
        public Mono<MultiValueMap<String, Part>> getMultipartData() {
            return super.getMultipartData().publishOn(SCHEDULER);
        }
    }
}
