package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.request.RoutedPath;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.ServletRequestPathUtils;

/** Finds the very path by which Spring MVC chooses a request's handler. */
public final class ServletPaths {
    private static final String PASSED_ON = ServletPaths.class.getName() + ".passedOn";

    private ServletPaths() {}

    /** Says that a gateway may pass this request on. */
    public static void mayBePassedOn(HttpServletRequest request) {
        request.setAttribute(PASSED_ON, true);
    }

    public static RoutedPath of(HttpServletRequest request) {
        return request.getAttribute(PASSED_ON) == null
                ? RoutedPath.of(parsed(request))
                : RoutedPath.passedOn(parsed(request), request.getRequestURI());
    }

    private static PathContainer parsed(HttpServletRequest request) {
        if (ServletRequestPathUtils.hasCachedPath(request)) {
            // It is a string where the application routes with AntPathMatcher.
            Object path = ServletRequestPathUtils.getCachedPath(request);
            return path instanceof PathContainer parsed ? parsed : RoutedPath.parseDecoded(path.toString());
        }
        // A filter runs before MVC has parsed the path.
        PathContainer path = ServletRequestPathUtils.parseAndCache(request).pathWithinApplication();
        ServletRequestPathUtils.clearParsedRequestPath(request);
        return path;
    }
}
