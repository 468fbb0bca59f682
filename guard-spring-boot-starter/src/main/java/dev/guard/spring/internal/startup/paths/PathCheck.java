package dev.guard.spring.internal.startup.paths;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.startup.Spelling;
import dev.guard.spring.internal.startup.paths.OddPaths.Oddity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** Warns of path patterns that match nothing. */
final class PathCheck {
    private final Environment environment;
    private final SetupMistakes mistakes;
    private final Supplier<RouteTable> routes;
    private final boolean mayLackRoutes;

    /** @param mayLackRoutes whether the settings are meant for more routes than this application has */
    PathCheck(ApplicationContext context, boolean mayLackRoutes) {
        this.environment = context.getEnvironment();
        this.mistakes = SetupMistakes.of(context);
        this.routes = SingletonSupplier.of(() -> new RouteTable(context))::obtain;
        this.mayLackRoutes = mayLackRoutes;
    }

    /** A limit that matches nothing leaves a route open, so it is always reported. */
    void ofLimit(String property, List<String> entries, List<String> methodNames) {
        List<String> methods = methodNames.stream()
                .map(name -> name.strip().toUpperCase(Locale.ROOT))
                .toList();
        for (String pattern : patternsWithoutOddities(property, entries)) {
            if (!matchesNothing(pattern, methods)) {
                continue;
            }
            if (routes.get().mayServe(pattern, List.of())) {
                mistakes.add(
                        property + " has '" + pattern + "', which matches no route for " + methods
                                + ", so it limits nothing.",
                        "Correct the limit's methods.");
            } else {
                mistakes.add(
                        property + " has '" + pattern + "', which matches no route, so it limits nothing.",
                        meant(pattern, List.of()).orElse("Correct it, or remove it.")
                                + " If other applications share these settings,"
                                + " set guard.rate-limit.ignore-unmatched-names.");
            }
        }
    }

    /**
     * Applications rightly list paths that they do not serve, such as {@code /favicon.ico} or a console that is off in
     * production, and no route is left open by it. So such a path is reported only if another was clearly meant.
     */
    void ofExceptions(String property, List<String> entries) {
        List<String> patterns = patternsWithoutOddities(property, entries);
        for (String pattern : patterns) {
            if (matchesNothing(pattern, List.of())) {
                meant(pattern, patterns)
                        .ifPresent(cure ->
                                mistakes.add(property + " has '" + pattern + "', which matches no route.", cure));
            }
        }
    }

    private List<String> patternsWithoutOddities(String property, List<String> entries) {
        List<String> patterns = new ArrayList<>();
        for (String entry : entries) {
            String text = entry.strip();
            String pattern = text.startsWith("/") ? text : "/" + text;
            Oddity oddity = OddPaths.in(text).orElse(null);
            if (oddity != null && !routes.get().spellsOut(pattern)) {
                mistakes.add(
                        property + " has '" + text + "', which will not match because of the " + oddity.text()
                                + " in it.",
                        oddity.cure());
            } else if (!text.isEmpty()) {
                patterns.add(pattern);
            }
        }
        return patterns;
    }

    private boolean matchesNothing(String pattern, List<String> methods) {
        return !mayLackRoutes && !routes.get().mayServe(pattern, methods);
    }

    /** The cure, if a slip explains the pattern. A route that one of the other patterns covers was not meant. */
    private Optional<String> meant(String pattern, List<String> others) {
        String rest = pattern;
        for (String property :
                List.of("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path")) {
            String prefix = StringUtils.trimTrailingCharacter(
                    environment.getProperty(property, "").strip(), '/');
            rest = rest.startsWith(prefix + "/") ? rest.substring(prefix.length()) : rest;
        }
        if (!rest.equals(pattern) && routes.get().mayServe(rest, List.of())) {
            return Optional.of("Write " + rest + ": a pattern leaves out the context path and the servlet's path.");
        }
        String start = literalStart(pattern);
        int slips = start.length() > 8 ? 2 : 1;
        return routes.get().paths().stream()
                .filter(route -> others.stream().noneMatch(other -> RouteTable.overlap(other, route)))
                .filter(route -> !start.isEmpty() && Spelling.distance(start, firstSegments(route, start)) <= slips)
                .findFirst()
                .map(route -> "The nearest route is " + route + ". A final /** covers everything below a path.");
    }

    /** The segments before the first wildcard, in lower case. */
    private static String literalStart(String pattern) {
        return StringUtils.trimTrailingCharacter(RouteTable.literalStart(pattern), '/')
                .toLowerCase(Locale.ROOT);
    }

    /** As many of the route's segments as the other path has. */
    private static String firstSegments(String route, String like) {
        return Arrays.stream(route.toLowerCase(Locale.ROOT).split("/", -1))
                .limit(like.split("/", -1).length)
                .collect(Collectors.joining("/"));
    }
}
