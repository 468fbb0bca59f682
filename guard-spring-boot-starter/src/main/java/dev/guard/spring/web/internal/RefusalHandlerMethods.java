package dev.guard.spring.web.internal;

import dev.guard.GuardException;
import dev.guard.internal.support.Causes;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/** Finds the application's {@code @ExceptionHandler} for refusals. A catch-all handler is none. */
public final class RefusalHandlerMethods {

    private RefusalHandlerMethods() {}

    public static Optional<Method> in(ExceptionHandlerMethodResolver methods) {
        return Optional.ofNullable(methods.resolveMethodByExceptionType(GuardException.class))
                .filter(handler -> namedBy(handler).contains(GuardException.class));
    }

    /**
     * Whether the handler that Spring would choose for the error names its kind, and so is no catch-all.
     *
     * @param handlers those of the controller and then of each advice, as Spring asks them
     */
    public static boolean chosenOneNames(Stream<ExceptionHandlerMethodResolver> handlers, Throwable error) {
        return handlers.flatMap(methods -> Stream.ofNullable(methods.resolveMethodByThrowable(error)))
                .limit(1)
                .flatMap(chosen -> namedBy(chosen).stream())
                .filter(type -> !type.isAssignableFrom(RuntimeException.class))
                .anyMatch(type -> Causes.of(error).anyMatch(type::isInstance));
    }

    /** A handler names its exceptions in its annotation, or else in its parameters. */
    private static List<Class<?>> namedBy(Method handler) {
        Class<?>[] named = MergedAnnotations.from(handler, SearchStrategy.TYPE_HIERARCHY)
                .get(ExceptionHandler.class)
                .getClassArray("value");
        return List.of(named.length > 0 ? named : handler.getParameterTypes());
    }
}
