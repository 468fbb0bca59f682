package dev.guard.spring.ratelimit.internal.reactive;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Learns which parameters WebFlux binds as forms. It does not list its resolvers, so this one stands after the application's
 * and takes nothing. A parameter that it is offered has been declined by all of them, and goes on to the data binder.
 */
final class FormParameters implements HandlerMethodArgumentResolver, BeanPostProcessor {

    private final Set<MethodParameter> unclaimed = ConcurrentHashMap.newKeySet();

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter) {
            ArgumentResolverConfigurer resolvers = adapter.getArgumentResolverConfigurer();
            if (resolvers == null) {
                resolvers = new ArgumentResolverConfigurer();
                adapter.setArgumentResolverConfigurer(resolvers);
            }
            resolvers.addCustomResolver(this);
        }
        return bean;
    }

    /** The answer is known once the parameter has had an argument. */
    boolean isForm(MethodParameter parameter) {
        return parameter.hasParameterAnnotation(ModelAttribute.class) || unclaimed.contains(parameter);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        if (!BeanUtils.isSimpleProperty(parameter.nestedIfOptional().getNestedParameterType())) {
            unclaimed.add(parameter);
        }
        return false;
    }

    @Override
    public Mono<Object> resolveArgument(MethodParameter parameter, BindingContext context, ServerWebExchange exchange) {
        return Mono.empty();
    }
}
