package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.internal.routes.PathPatterns;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** A limit on routes. */
public final class PathRule {
    private final Rule rule;
    private final List<PathPattern> patterns;
    private final Set<String> methods = new TreeSet<>();

    private PathRule(Rule rule, LimitSettings settings, SetupMistakes mistakes) {
        this.rule = rule;
        this.patterns =
                PathPatterns.parse(property("paths"), settings.paths(), PathPatternParser.defaultInstance, mistakes);
        settings.methods().forEach(method -> methods.add(method(method, mistakes)));
        if (methods.contains("GET")) {
            // MVC answers HEAD by running the GET handler.
            methods.add("HEAD");
        }
    }

    /** It leaves the mistakes for {@link LimitPathsCheck} to report. */
    static List<PathRule> allOf(Rules rules) {
        return allOf(rules, new SetupMistakes());
    }

    static List<PathRule> allOf(Rules rules, SetupMistakes mistakes) {
        return rules.onPaths().entrySet().stream()
                .map(entry -> new PathRule(entry.getKey(), entry.getValue(), mistakes))
                .toList();
    }

    /** Those that run at this point: after the login check if they read {@code user}, and otherwise before it. */
    public static List<PathRule> at(CheckOrder order, Rules rules) {
        return allOf(rules).stream()
                .filter(path -> path.rule().usesUser() == (order == CheckOrder.USER_PATH_LIMITS))
                .toList();
    }

    /** The limits that a request pays. It pays for every reading of its path, so {@code /x/../login} counts as a login. */
    public static List<Rule> matching(List<PathRule> all, String method, RoutedPath path) {
        List<PathContainer> readings = path.readings();
        return all.stream()
                .filter(each -> (each.methods.isEmpty() || each.methods.contains(method))
                        && readings.stream().anyMatch(reading -> RoutedPath.matches(each.patterns, reading)))
                .map(PathRule::rule)
                .toList();
    }

    private String method(String text, SetupMistakes mistakes) {
        String method = text.strip().toUpperCase(Locale.ROOT);
        if (Arrays.stream(HttpMethod.values()).noneMatch(known -> known.matches(method))) {
            mistakes.add(
                    property("methods") + " has \"" + text + "\".",
                    "Choose from " + Arrays.toString(HttpMethod.values()) + ".");
        }
        return method;
    }

    String property(String name) {
        return "guard.rate-limit.limits." + rule.limit().name() + "." + name;
    }

    Rule rule() {
        return rule;
    }

    List<PathPattern> patterns() {
        return patterns;
    }

    /** Empty for all. */
    Set<String> methods() {
        return methods;
    }

    /** Whether it limits a route, whose pattern is read as a path. No methods means all. */
    boolean covers(String routePattern, Set<String> routeMethods) {
        PathContainer route = RoutedPath.parseDecoded(routePattern);
        return (methods.isEmpty() || routeMethods.isEmpty() || !Collections.disjoint(methods, routeMethods))
                && RoutedPath.matches(patterns, route);
    }
}
