package dev.guard.spring.session.internal;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.routes.Mapping;
import dev.guard.spring.internal.routes.Routes;
import dev.guard.spring.session.internal.Access.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Tells, before a handler is chosen, whether a request is for a route that is declared open. It goes by path and method
 * alone, so it only words a refusal, and never decides one.
 */
public final class OpenRoutes {
    private record Parsed(PathPattern pattern, Mapping route) {}

    private final LoginRules rules;
    private final WebAccounts accounts;

    /** The most specific pattern comes first. */
    private final Supplier<List<Parsed>> routes;

    public OpenRoutes(LoginRules rules, WebAccounts accounts, Routes served) {
        this.rules = rules;
        this.accounts = accounts;
        this.routes = SingletonSupplier.of(() -> served.list().mapped().stream()
                .flatMap(OpenRoutes::parsed)
                .sorted(Comparator.comparing(Parsed::pattern, PathPattern.SPECIFICITY_COMPARATOR))
                .toList())::obtain;
    }

    private static Stream<Parsed> parsed(Mapping route) {
        try {
            return Stream.of(new Parsed(PathPatternParser.defaultInstance.parse(route.path()), route));
        } catch (PatternParseException onlyForAntPathMatcher) {
            return Stream.empty();
        }
    }

    public boolean include(TokenRequest request) {
        Access access = rules.accessTo(handlerOf(request), request);
        return access.kind() == Kind.UNSTATED
                ? accounts.of(access).isPublic(paths -> paths.matches(request))
                : access.kind() != Kind.LOGIN;
    }

    private @Nullable HandlerMethod handlerOf(TokenRequest request) {
        PathContainer path = request.path().readings().get(0);
        for (Parsed each : routes.get()) {
            String method = each.route.method();
            if ((method.equals(Route.ANY_METHOD) || method.equals(request.method())) && each.pattern.matches(path)) {
                return each.route.handler();
            }
        }
        return null;
    }
}
