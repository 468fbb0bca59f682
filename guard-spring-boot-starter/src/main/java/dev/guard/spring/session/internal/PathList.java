package dev.guard.spring.session.internal;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.internal.routes.PathPatterns;
import java.util.List;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Path patterns that open something, such as the public paths. */
public record PathList(String property, List<PathPattern> patterns) {
    static PathList of(String property, List<String> entries, SetupMistakes mistakes) {
        return new PathList(
                property, PathPatterns.parse(property, entries, PathPatternParser.defaultInstance, mistakes));
    }

    public boolean matches(TokenRequest request) {
        return !patterns.isEmpty() && request.path().isOpenedBy(patterns);
    }

    /** Takes a route's own pattern. */
    boolean covers(String route) {
        return RoutedPath.matches(patterns, RoutedPath.parseDecoded(route));
    }
}
