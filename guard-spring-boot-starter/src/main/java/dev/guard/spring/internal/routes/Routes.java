package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.RouteProtection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;

/** The application's routes. Each web stack has one bean of this type. */
public interface Routes {

    ApplicationContext context();

    Listing list();

    /** What is served beside the handler mappings. The login check sees it, and no other check does. */
    List<Mapping> otherServlets();

    /** The listed routes with Guard's checks on each, in the order of their paths. */
    default List<Route> all() {
        List<RouteProtection> protections =
                context().getBeanProvider(RouteProtection.class).stream().toList();
        List<RouteProtection> ofServlets =
                protections.stream().filter(RouteProtection::seesOtherServlets).toList();
        return Stream.concat(
                        list().mapped().stream().map(mapping -> mapping.describedBy(protections)),
                        otherServlets().stream().map(mapping -> mapping.describedBy(ofServlets)))
                .sorted(Comparator.comparing(Route::path).thenComparing(Route::method))
                .toList();
    }

    /**
     * What the handler mappings tell.
     *
     * @param mapped controllers, actuator endpoints, router functions and static files
     * @param staticFolders where the files are that the route {@code /**} serves
     * @param complete false if some code, such as a gateway's, may answer paths that it does not tell
     */
    record Listing(List<Mapping> mapped, List<Resource> staticFolders, boolean complete) {}

    /** Any other mapping or resolver may choose in a way of its own. */
    static boolean isSprings(Object component) {
        return component.getClass().getName().startsWith("org.springframework.");
    }
}
