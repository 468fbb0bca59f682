package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.internal.routes.Mapping;
import dev.guard.spring.internal.routes.RouteTable;
import java.util.List;
import java.util.Set;
import org.springframework.context.ApplicationContext;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPattern;

/** Stops start-up where a limit's path matches nothing, since the route that was meant then has no limit. */
public final class LimitPathsCheck {
    private LimitPathsCheck() {}

    /**
     * Checks each pattern of each limit.
     *
     * @param shared whether the settings are meant for more routes than this application has
     */
    public static void run(Rules rules, ApplicationContext context, boolean shared, SetupMistakes mistakes) {
        if (rules.onPaths().isEmpty()) {
            return;
        }
        RouteTable routes = new RouteTable(context);
        for (PathRule limit : PathRule.allOf(rules, mistakes)) {
            String property = limit.property("paths");
            routes.routes().forEach(route -> mistakes.check(() -> checkItsResult(route, limit, context)));
            for (PathPattern parsed : limit.patterns()) {
                String pattern = parsed.getPatternString();
                if (!routes.checkSigns(property, pattern, mistakes)
                        || shared
                        || routes.mayServe(pattern, limit.methods())) {
                    continue;
                }
                String problem = property + " has '" + pattern + "', which matches no route";
                if (routes.mayServe(pattern, Set.of())) {
                    mistakes.add(
                            problem + " for " + limit.methods() + ", so it limits nothing.",
                            "Correct the limit's methods.");
                } else {
                    mistakes.add(
                            problem + ", so it limits nothing.",
                            routes.cureFor(pattern) + " If other applications share these settings, set"
                                    + " guard.rate-limit.ignore-unmatched-names.");
                }
            }
        }
    }

    /** Boot's own handlers, such as the error page, report failure by their status. */
    private static void checkItsResult(Mapping route, PathRule limit, ApplicationContext context) {
        Set<String> methods = route.method().equals(Route.ANY_METHOD) ? Set.of() : Set.of(route.method());
        HandlerMethod handler = route.handler();
        if (handler != null
                && !handler.getBeanType().getName().startsWith("org.springframework.boot.")
                && limit.covers(route.path(), methods)) {
            ResultJudge.of(context)
                    .requireReadableResult(
                            handler.getMethod(),
                            handler.getBeanType(),
                            "The limit " + limit.rule().limit().name() + " on " + route.name(),
                            MethodRules.needOf(List.of(limit.rule())));
        }
    }
}
