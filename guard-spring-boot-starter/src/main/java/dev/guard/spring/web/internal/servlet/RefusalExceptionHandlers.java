package dev.guard.spring.web.internal.servlet;

import dev.guard.GuardException;
import dev.guard.spring.web.internal.RefusalHandlerMethods;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ServletInvocableHandlerMethod;

/** Runs the application's {@code @ExceptionHandler} methods as MVC does, but only those that name {@link GuardException}. */
final class RefusalExceptionHandlers extends ExceptionHandlerExceptionResolver {
    private final ExceptionHandlerExceptionResolver mvc;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> controllers = new ConcurrentHashMap<>();

    private RefusalExceptionHandlers(ExceptionHandlerExceptionResolver mvc) {
        this.mvc = mvc;
        setArgumentResolvers(Objects.requireNonNull(mvc.getArgumentResolvers()).getResolvers());
        setReturnValueHandlers(
                Objects.requireNonNull(mvc.getReturnValueHandlers()).getHandlers());
        setMessageConverters(mvc.getMessageConverters());
    }

    static RefusalExceptionHandlers in(ApplicationContext context) {
        return new RefusalExceptionHandlers(context.getBeanProvider(HandlerExceptionResolverComposite.class).stream()
                .flatMap(composite -> composite.getExceptionResolvers().stream())
                .filter(ExceptionHandlerExceptionResolver.class::isInstance)
                .map(ExceptionHandlerExceptionResolver.class::cast)
                .findFirst()
                .orElseGet(() -> withoutAdvice(context.getBean(RequestMappingHandlerAdapter.class))));
    }

    /** For an application that has replaced MVC's exception resolvers with its own. */
    private static ExceptionHandlerExceptionResolver withoutAdvice(RequestMappingHandlerAdapter adapter) {
        ExceptionHandlerExceptionResolver resolver = new ExceptionHandlerExceptionResolver();
        resolver.setMessageConverters(adapter.getMessageConverters());
        resolver.afterPropertiesSet();
        return resolver;
    }

    /** Null if the application has no such handler. */
    @Nullable
    ModelAndView handle(
            HttpServletRequest request,
            HttpServletResponse response,
            @Nullable Object handler,
            GuardException refusal) {
        HandlerMethod controller = handler instanceof HandlerMethod method ? method : null;
        return doResolveHandlerMethodException(request, response, controller, refusal);
    }

    /** See {@link RefusalHandlerMethods#chosenOneNames}. */
    boolean chosenOneNames(@Nullable Object handler, Throwable error) {
        return RefusalHandlerMethods.chosenOneNames(methodsFor(handler), error);
    }

    boolean giveToACatchAll(@Nullable Object handler, Throwable error) {
        return methodsFor(handler).anyMatch(methods -> methods.resolveMethodByThrowable(error) != null)
                && !chosenOneNames(handler, error);
    }

    private Stream<ExceptionHandlerMethodResolver> methodsFor(@Nullable Object handler) {
        Class<?> type = handler instanceof HandlerMethod method ? method.getBeanType() : null;
        return Stream.concat(
                Stream.ofNullable(type)
                        .map(own -> controllers.computeIfAbsent(own, ExceptionHandlerMethodResolver::new)),
                mvc.getExceptionHandlerAdviceCache().entrySet().stream()
                        .filter(advice -> advice.getKey().isApplicableToBeanType(type))
                        .map(Map.Entry::getValue));
    }

    @Override
    protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
            @Nullable HandlerMethod controller, Exception refusal, ServletWebRequest request) {
        return getExceptionHandlerMethod(controller, refusal);
    }

    /** Spring 6.1, in Boot 3.2 and 3.3, calls this method in place of the one above. There it is an override. */
    @SuppressWarnings("ProtectedMembersInFinalClass")
    protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
            @Nullable HandlerMethod controller, Exception refusal) {
        Class<?> type = controller == null ? null : controller.getBeanType();
        return Optional.ofNullable(controller)
                .flatMap(own -> RefusalHandlerMethods.in(
                                controllers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new))
                        .map(method -> new ServletInvocableHandlerMethod(own.getBean(), method)))
                .or(() -> mvc.getExceptionHandlerAdviceCache().entrySet().stream()
                        .filter(advice -> advice.getKey().isApplicableToBeanType(type))
                        .flatMap(advice -> RefusalHandlerMethods.in(advice.getValue())
                                .map(method -> new ServletInvocableHandlerMethod(
                                        advice.getKey().resolveBean(), method))
                                .stream())
                        .findFirst())
                .orElse(null);
    }
}
