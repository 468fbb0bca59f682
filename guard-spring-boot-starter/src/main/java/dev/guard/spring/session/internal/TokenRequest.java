package dev.guard.spring.session.internal;

import dev.guard.spring.internal.request.RoutedPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of a request that decide which token it has. */
public interface TokenRequest {
    String method();

    /** The path by which the handler is chosen. */
    RoutedPath path();

    /** Still encoded. */
    @Nullable
    String query();

    @Nullable
    String header(String name);

    /** Each line of a header. */
    List<String> headers(String name);

    /** The values of all the cookies with this name, in the order in which they were sent. */
    List<String> cookies(String name);

    /** Whether it has an {@code Origin} header that is malformed, or names another origin than the request's own. */
    boolean isCrossOrigin();
}
