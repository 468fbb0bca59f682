package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.Route;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.http.HttpMethod;

/**
 * Finds the paths and methods of a router function. The visitors are dynamic proxies, because each web stack has its own
 * interfaces with the same methods, and Spring 7 adds a method to them.
 */
public final class RouterWalk {
    /** What the predicates so far ask for. */
    private record Scope(List<String> paths, List<String> methods) {
        Scope narrowedBy(Parts parts) {
            return new Scope(
                    parts.paths.isEmpty()
                            ? paths
                            : paths.stream()
                                    .flatMap(head -> parts.paths.stream().map(head::concat))
                                    .toList(),
                    parts.methods.isEmpty() ? methods : parts.methods);
        }
    }

    /** The paths and HTTP methods in one predicate, without those that it negates. */
    private static final class Parts {
        private final List<String> paths = new ArrayList<>();
        private final List<String> methods = new ArrayList<>();
        private int negations;

        void visit(String part, Object[] arguments) {
            if (part.equals("startNegate")) {
                negations++;
            } else if (part.equals("endNegate")) {
                negations--;
            } else if (negations == 0 && part.equals("path")) {
                paths.add((String) arguments[0]);
            } else if (negations == 0 && part.equals("method")) {
                ((Set<?>) arguments[0]).forEach(method -> methods.add(((HttpMethod) method).name()));
            }
        }
    }

    private final Deque<Scope> scopes = new ArrayDeque<>(List.of(new Scope(List.of(""), List.of(Route.ANY_METHOD))));
    private final List<Mapping> found = new ArrayList<>();
    private final Function<Object, Parts> partsOf;

    private RouterWalk(Function<Object, Parts> partsOf) {
        this.partsOf = partsOf;
    }

    /** Takes a stack's two types of visitor, each with the call that accepts it. */
    public static <R, P> List<Mapping> through(
            Class<R> routerVisitor, Consumer<R> router, Class<P> predicateVisitor, BiConsumer<Object, P> predicates) {
        RouterWalk walk = new RouterWalk(predicate -> {
            Parts parts = new Parts();
            predicates.accept(predicate, visitor(predicateVisitor, parts::visit));
            return parts;
        });
        router.accept(visitor(routerVisitor, walk::visit));
        return walk.found;
    }

    private static <V> V visitor(Class<V> type, BiConsumer<String, Object[]> calls) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    calls.accept(method.getName(), arguments);
                    return null;
                }));
    }

    private void visit(String step, Object[] arguments) {
        Scope scope = scopes.element();
        switch (step) {
            case "startNested" -> scopes.push(scope.narrowedBy(partsOf.apply(arguments[0])));
            case "endNested" -> scopes.pop();
            case "route" -> {
                Scope route = scope.narrowedBy(partsOf.apply(arguments[0]));
                for (String path : route.paths()) {
                    route.methods().forEach(method -> add(path.isEmpty() ? "/**" : path, method));
                }
            }
            // Code that does not tell its paths may answer any.
            case "resources", "unknown" -> scope.paths().forEach(path -> add(path + "/**", Route.ANY_METHOD));
            default -> {}
        }
    }

    private void add(String path, String method) {
        found.add(new Mapping(path, method, "RouterFunction", null));
    }
}
