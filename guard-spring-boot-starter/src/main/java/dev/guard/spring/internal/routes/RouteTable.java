package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.Spelling;
import dev.guard.spring.internal.request.RoutedPath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;
import org.springframework.util.StringUtils;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** What the start-up checks know of the application's routes. In doubt, a pattern can match one. */
public final class RouteTable {
    private static final String EVERYTHING = "/**";
    private static final Set<String> FILE_HANDLERS = Set.of("ResourceHttpRequestHandler", "ResourceWebHandler");
    private static final List<String> PREFIXES =
            List.of("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path");

    private final Environment environment;
    private final List<Mapping> routes = new ArrayList<>();
    /** Boot maps {@code /**} to static files in every application. That route counts only for files that exist. */
    private final List<Resource> staticFolders;

    private final boolean complete;

    /** Without other servlets. */
    public RouteTable(ApplicationContext context) {
        this(context, List.of());
    }

    public RouteTable(ApplicationContext context, List<Mapping> otherServlets) {
        environment = context.getEnvironment();
        Routes.Listing served = context.getBean(Routes.class).list();
        Stream.concat(served.mapped().stream(), otherServlets.stream())
                .filter(route -> !(route.path().equals(EVERYTHING) && FILE_HANDLERS.contains(route.name())))
                .sorted(Comparator.comparing(Mapping::path))
                .forEach(routes::add);
        if (environment.containsProperty("management.server.port")) {
            // On a port of their own, the actuator's routes are in another context.
            String base = environment.getProperty("management.endpoints.web.base-path", "/actuator");
            routes.add(new Mapping(withoutFinalSlash(base) + EVERYTHING, Route.ANY_METHOD, "the actuator", null));
        }
        staticFolders = served.staticFolders();
        complete = served.complete();
    }

    /** In the order of their paths. */
    public List<Mapping> routes() {
        return routes;
    }

    /** No methods means any. A pattern for the root may mean the welcome page, which no mapping lists. */
    public boolean mayServe(String pattern, Set<String> methods) {
        return !complete
                || routes.stream().anyMatch(route -> allows(route, methods) && overlap(pattern, route.path()))
                || pattern.equals("/")
                || hasFiles(pattern);
    }

    /** Whether a static file or folder has the pattern's literal start as its path. */
    public boolean hasFiles(String pattern) {
        return hasStaticFile(literalStart(pattern));
    }

    /** Adds a mistake, and returns false, if the pattern has an odd sign that no route or file has in its own path. */
    public boolean checkSigns(String property, String pattern, SetupMistakes mistakes) {
        String start = literalStart(pattern);
        boolean spelledOut = OddPaths.in(pattern.substring(start.length())).isEmpty()
                && (routes.stream().anyMatch(route -> route.path().startsWith(start)) || hasStaticFile(start));
        Optional<OddPaths.Oddity> oddity = OddPaths.in(pattern).filter(found -> !spelledOut);
        oddity.ifPresent(found -> mistakes.add(
                property + " has '" + pattern + "', which will not match because of the " + found.text() + " in it.",
                found.cure()));
        return oddity.isEmpty();
    }

    /** What to do about a pattern that matches nothing. */
    public String cureFor(String pattern) {
        return withoutPrefix(pattern)
                .map(RouteTable::leaveOutPrefix)
                .or(() -> nearest(pattern, routes)
                        .map(route -> "The nearest route is " + route.path()
                                + ". A final /** covers everything below a path."))
                .orElse("Correct it, or remove it.");
    }

    public static String leaveOutPrefix(String rest) {
        return "Write " + rest + ": a pattern leaves out the context path and the servlet's path.";
    }

    /** The rest of a pattern that begins with the context path or the servlet's path, if that rest may match a route. */
    public Optional<String> withoutPrefix(String pattern) {
        String rest = pattern;
        for (String property : PREFIXES) {
            String prefix =
                    withoutFinalSlash(environment.getProperty(property, "").strip());
            prefix = prefix.isEmpty() || prefix.startsWith("/") ? prefix : "/" + prefix;
            rest = rest.startsWith(prefix + "/") ? rest.substring(prefix.length()) : rest;
        }
        return !rest.equals(pattern) && mayServe(rest, Set.of()) ? Optional.of(rest) : Optional.empty();
    }

    /** The first of these routes that begins as the pattern does, but for a slip or two of the fingers. */
    public static Optional<Mapping> nearest(String pattern, List<Mapping> among) {
        String start = withoutFinalSlash(literalStart(pattern)).toLowerCase(Locale.ROOT);
        int slips = start.length() > 8 ? 2 : 1;
        return among.stream()
                .filter(route ->
                        !start.isEmpty() && Spelling.distance(start, firstSegments(route.path(), start)) <= slips)
                .findFirst();
    }

    /** As many of the route's segments as the other path has. */
    private static String firstSegments(String route, String like) {
        return Arrays.stream(route.toLowerCase(Locale.ROOT).split("/", -1))
                .limit(like.split("/", -1).length)
                .collect(Collectors.joining("/"));
    }

    private static String withoutFinalSlash(String path) {
        return StringUtils.trimTrailingCharacter(path, '/');
    }

    private static boolean allows(Mapping route, Set<String> methods) {
        return methods.isEmpty()
                || route.method().equals(Route.ANY_METHOD)
                || methods.contains(route.method())
                || methods.contains("OPTIONS")
                || (route.method().equals("GET") && methods.contains("HEAD"));
    }

    /** Whether a pattern matches everything below some path. */
    public static boolean isOpenEnded(String pattern) {
        String[] segments = pattern.split("/", -1);
        return takesTheRest(segments, segments.length - 1);
    }

    private boolean hasStaticFile(String path) {
        for (Resource folder : staticFolders) {
            try {
                if (path.isEmpty() || folder.createRelative(path.substring(1)).exists()) {
                    return true;
                }
            } catch (IOException | IllegalArgumentException notAFileName) {
                // No file has that name.
            }
        }
        return false;
    }

    /** The whole segments before the first wildcard or variable. */
    private static String literalStart(String pattern) {
        return pattern.replaceFirst("/[^/]*[*?{].*", "");
    }

    /** Whether some path fits both patterns. Two segments that both have wildcards are taken to fit. */
    public static boolean overlap(String one, String other) {
        String[] left = one.split("/", -1);
        String[] right = (other.isEmpty() ? "/" : other).split("/", -1);
        for (int i = 0; i < Math.max(left.length, right.length); i++) {
            if (takesTheRest(left, i) || takesTheRest(right, i)) {
                return true;
            } else if (i >= left.length || i >= right.length || !segmentsOverlap(left[i], right[i])) {
                return false;
            }
        }
        return true;
    }

    private static boolean takesTheRest(String[] segments, int index) {
        return index < segments.length && (segments[index].equals("**") || segments[index].startsWith("{*"));
    }

    private static boolean segmentsOverlap(String one, String other) {
        return (isWild(one) && isWild(other)) || matches(one, other) || matches(other, one);
    }

    private static boolean isWild(String segment) {
        return segment.matches(".*[*?{].*");
    }

    private static boolean matches(String pattern, String segment) {
        try {
            return PathPatternParser.defaultInstance
                    .parse("/" + pattern)
                    .matches(RoutedPath.parseDecoded("/" + segment));
        } catch (PatternParseException slashInAVariable) {
            return true;
        }
    }
}
