package dev.guard.spring.session.internal.reactive;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.UserParameters;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Supplies {@code GuardUser}, {@code Optional<GuardUser>} and {@code Mono<GuardUser>} parameters. */
final class GuardUserResolver implements HandlerMethodArgumentResolver {
    private final Supplier<AccessRefusals> refusals;

    GuardUserResolver(Supplier<AccessRefusals> refusals) {
        this.refusals = refusals;
    }

    /** Not through a {@code WebFluxConfigurer}, which an application's own WebFlux set-up may ignore. */
    void install(RequestMappingHandlerAdapter adapter) {
        ArgumentResolverConfigurer resolvers =
                Objects.requireNonNullElseGet(adapter.getArgumentResolverConfigurer(), ArgumentResolverConfigurer::new);
        resolvers.addCustomResolver(this);
        adapter.setArgumentResolverConfigurer(resolvers);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return UserParameters.isUser(parameter)
                || (parameter.getParameterType() == Mono.class
                        && parameter.nested().getNestedParameterType() == GuardUser.class);
    }

    @Override
    public Mono<Object> resolveArgument(MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
        return Mono.fromSupplier(() -> valueOf(parameter, ExchangeView.of(exchange)));
    }

    private @Nullable Object valueOf(MethodParameter parameter, ExchangeView request) {
        return parameter.getParameterType() == Mono.class
                ? Mono.justOrEmpty(request.loggedIn())
                : UserParameters.valueOf(
                        parameter, request.loggedIn(), () -> refusals.get().noUser(request.whyNoUser()));
    }
}
