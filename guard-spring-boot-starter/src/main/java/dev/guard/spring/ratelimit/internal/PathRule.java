package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.SetupException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** A limit on routes. */
public final class PathRule {
    private final Rule rule;
    private final List<PathPattern> patterns;
    private final Set<String> methods = new HashSet<>();

    private PathRule(Rule rule, LimitSettings settings) {
        this.rule = rule;
        this.patterns = settings.paths().stream().map(this::pattern).toList();
        settings.methods().forEach(method -> methods.add(method(method)));
        if (methods.contains("GET")) {
            // MVC answers HEAD by running the GET handler.
            methods.add("HEAD");
        }
    }

    public static List<PathRule> allOf(Rules rules) {
        return rules.onPaths().entrySet().stream()
                .map(entry -> new PathRule(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** Those that run at this point: after the login check if they read {@code user}, and otherwise before it. */
    public static List<PathRule> at(CheckOrder order, Rules rules) {
        return allOf(rules).stream()
                .filter(path -> path.rule().usesUser() == (order == CheckOrder.USER_PATH_LIMITS))
                .toList();
    }

    private PathPattern pattern(String text) {
        PathPatternParser parser = PathPatternParser.defaultInstance;
        try {
            return parser.parse(parser.initFullPathPattern(text.strip()));
        } catch (PatternParseException e) {
            throw new SetupException(
                    property("paths") + " has \"" + text + "\": " + e.getMessage() + ".",
                    "Write patterns as in @GetMapping, such as /search/**.",
                    e);
        }
    }

    private String method(String text) {
        String method = text.strip().toUpperCase(Locale.ROOT);
        if (Arrays.stream(HttpMethod.values()).noneMatch(known -> known.matches(method))) {
            throw new SetupException(
                    property("methods") + " has \"" + text + "\".",
                    "Choose from " + Arrays.toString(HttpMethod.values()) + ".");
        }
        return method;
    }

    private String property(String name) {
        return "guard.rate-limit.limits." + rule.limit().name() + "." + name;
    }

    public Rule rule() {
        return rule;
    }

    public List<PathPattern> patterns() {
        return patterns;
    }

    public boolean coversMethod(String method) {
        return methods.isEmpty() || methods.contains(method);
    }

    /** Whether it limits a route, whose pattern is read as a path. No methods means all. */
    boolean covers(String routePattern, Set<String> routeMethods) {
        PathContainer route = PathContainer.parsePath(routePattern.replace("%", "%25"));
        return (methods.isEmpty() || routeMethods.isEmpty() || !Collections.disjoint(methods, routeMethods))
                && patterns.stream().anyMatch(pattern -> pattern.matches(route));
    }
}
