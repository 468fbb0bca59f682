package dev.guard.spring.web.internal.reactive;

import dev.guard.GuardException;
import dev.guard.spring.internal.RefusedCalls;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.web.internal.RefusalHandlerMethods;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.InvocableHandlerMethod;
import org.springframework.web.reactive.result.method.annotation.ContinuationHandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ModelMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.PrincipalMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestAttributeMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.RequestHeaderMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ServerWebExchangeMethodArgumentResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Finds and runs the application's {@code @ExceptionHandler} for refusals: the controller's first, and then each advice's. */
final class ExceptionHandlers {
    private final Dispatchers dispatchers;
    private final Supplier<List<ControllerAdviceBean>> advice;
    private final List<HandlerMethodArgumentResolver> arguments;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> methods = new ConcurrentHashMap<>();

    ExceptionHandlers(ApplicationContext context, Dispatchers dispatchers) {
        this.dispatchers = dispatchers;
        this.advice = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context))::obtain;
        // WebFlux keeps its own list private. These are the ones that make sense once a request has failed.
        ReactiveAdapterRegistry adapters = ReactiveAdapterRegistry.getSharedInstance();
        this.arguments = Stream.<HandlerMethodArgumentResolver>concat(
                        Stream.of(
                                new RequestHeaderMethodArgumentResolver(null, adapters),
                                new RequestAttributeMethodArgumentResolver(null, adapters),
                                new ServerWebExchangeMethodArgumentResolver(adapters),
                                new PrincipalMethodArgumentResolver(adapters),
                                new ModelMethodArgumentResolver(adapters),
                                new ContinuationHandlerMethodArgumentResolver()),
                        context.getBeanProvider(HandlerMethodArgumentResolver.class)
                                .orderedStream())
                .toList();
    }

    /** Empty if none of them names {@code GuardException}. */
    Optional<Mono<Void>> handle(ServerWebExchange exchange, GuardException refusal) {
        HandlerMethod controller = controllerOf(exchange);
        return beansFor(controller)
                .flatMap(bean ->
                        RefusalHandlerMethods.in(methodsOf(bean))
                                .map(method -> new InvocableHandlerMethod(bean, method))
                                .stream())
                .findFirst()
                .map(method -> invoke(method, exchange, refusal, controller));
    }

    /** Whether the error is an HTTP client's, and the application has chosen to answer that kind itself. */
    boolean catchRefusedCall(ServerWebExchange exchange, Throwable error) {
        return RefusedCalls.behind(error).isPresent()
                && RefusalHandlerMethods.chosenOneNames(
                        beansFor(controllerOf(exchange)).map(this::methodsOf), error);
    }

    private static @Nullable HandlerMethod controllerOf(ServerWebExchange exchange) {
        return ExchangeView.of(exchange).response().handler() instanceof HandlerMethod method ? method : null;
    }

    private Stream<Object> beansFor(@Nullable HandlerMethod controller) {
        Class<?> type = controller == null ? null : controller.getBeanType();
        return Stream.concat(
                Stream.ofNullable(controller).map(HandlerMethod::getBean),
                advice.get().stream()
                        .filter(bean -> bean.isApplicableToBeanType(type))
                        .map(ControllerAdviceBean::resolveBean));
    }

    private ExceptionHandlerMethodResolver methodsOf(Object bean) {
        return methods.computeIfAbsent(ClassUtils.getUserClass(bean), ExceptionHandlerMethodResolver::new);
    }

    private Mono<Void> invoke(
            InvocableHandlerMethod method,
            ServerWebExchange exchange,
            Throwable error,
            @Nullable HandlerMethod controller) {
        method.setArgumentResolvers(arguments);
        Object[] given = Stream.concat(
                        Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                                .limit(100),
                        Stream.ofNullable(controller))
                .toArray();
        exchange.getAttributes().remove(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE);
        return method.invoke(exchange, new BindingContext(), given)
                .flatMap(result -> dispatchers.of(exchange).render(exchange, result));
    }
}
