package dev.guard.spring.ratelimit.internal;

import dev.guard.Refusal;
import dev.guard.spring.internal.RouteProtection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** Lists the limits on a route. */
public final class LimitedRoutes implements RouteProtection {
    private final Rules rules;
    private final List<PathRule> paths;

    public LimitedRoutes(Rules rules) {
        this.rules = rules;
        this.paths = PathRule.allOf(rules);
    }

    @Override
    public List<Check> checksOn(String pattern, Set<String> methods, @Nullable HandlerMethod handler) {
        Stream<Rule> byPath =
                paths.stream().filter(path -> path.covers(pattern, methods)).map(PathRule::rule);
        Stream<Rule> annotated = handler == null
                ? Stream.empty()
                : rules.on(handler.getMethod(), handler.getBeanType()).rules().stream();
        return Stream.concat(byPath, annotated).map(LimitedRoutes::describe).toList();
    }

    private static Check describe(Rule rule) {
        return new Check(
                "rate-limit",
                rule.limit().toString(),
                rule.limit().shadow()
                        ? Set.of()
                        : Set.of(Refusal.RATE_LIMITED.status(), Refusal.STORE_UNAVAILABLE.status()));
    }
}
