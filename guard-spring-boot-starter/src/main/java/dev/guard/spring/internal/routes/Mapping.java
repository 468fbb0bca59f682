package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.RouteProtection;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;

/**
 * One path pattern and HTTP method that the application serves.
 *
 * @param method in upper case, or {@link Route#ANY_METHOD}
 * @param name names the code that answers
 * @param handler null for a route that is not a controller method
 */
public record Mapping(
        String path, String method, String name, @Nullable HandlerMethod handler) {
    /** No methods means any. */
    public static List<Mapping> ofMethod(Collection<String> paths, Set<RequestMethod> given, HandlerMethod handler) {
        List<String> methods = given.isEmpty()
                ? List.of(Route.ANY_METHOD)
                : given.stream().map(RequestMethod::name).toList();
        return paths.stream()
                .flatMap(path -> methods.stream().map(method -> new Mapping(path, method, handler.toString(), handler)))
                .toList();
    }

    public static Mapping ofHandler(String path, Object handler) {
        return new Mapping(path, Route.ANY_METHOD, handler.getClass().getSimpleName(), null);
    }

    /** Asks each feature how it guards this route. */
    Route describedBy(List<RouteProtection> protections) {
        Set<String> methods = method.equals(Route.ANY_METHOD) ? Set.of() : Set.of(method);
        return Route.of(
                path,
                method,
                name,
                protections.stream()
                        .flatMap(protection -> protection.checksOn(path, methods, handler).stream())
                        .toList());
    }
}
