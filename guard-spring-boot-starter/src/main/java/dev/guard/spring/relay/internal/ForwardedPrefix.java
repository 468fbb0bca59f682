package dev.guard.spring.relay.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/**
 * What {@code X-Forwarded-Prefix} does to a path at a gateway of either kind. Spring puts the header's value in place of
 * the context path, and any client can send it. Some routes and filters then work on the path without the prefix, and
 * some on the path with it, so Guard judges both.
 */
public final class ForwardedPrefix {
    private ForwardedPrefix() {}

    /**
     * The path with its forwarded prefix; null if it has none. Guard's patterns leave out the application's own context
     * path, and so does this.
     *
     * @param ownContextPath as the application has configured it; empty if it has none
     * @param contextPath as the request reports it
     * @param whole the request's path, which starts with that
     */
    public static @Nullable PathContainer pathWith(String ownContextPath, String contextPath, String whole) {
        if (contextPath.equals(ownContextPath)) {
            return null;
        }
        return PathContainer.parsePath(
                whole.startsWith(ownContextPath + "/") ? whole.substring(ownContextPath.length()) : whole);
    }
}
