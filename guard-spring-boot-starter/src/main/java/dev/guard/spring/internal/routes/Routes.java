package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.RouteProtection;
import java.util.Comparator;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;

/** The application's routes. Each web stack has one bean of this type. */
public interface Routes {

    ApplicationContext context();

    /** Controllers, actuator endpoints, router functions and static files. */
    List<Mapping> mapped();

    /** The same with Guard's checks on each, in the order of their paths. */
    default List<Route> all() {
        List<RouteProtection> protections =
                context().getBeanProvider(RouteProtection.class).stream().toList();
        return mapped().stream()
                .sorted(Comparator.comparing(Mapping::path).thenComparing(Mapping::method))
                .map(mapping -> mapping.describedBy(protections))
                .toList();
    }

    Unlisted unlisted();

    /**
     * What the list cannot show.
     *
     * @param staticFolders where the files are that the route {@code /**} serves
     * @param anyPath whether some code, such as a gateway's, may answer paths that it does not tell
     */
    record Unlisted(List<Resource> staticFolders, boolean anyPath) {}

    /** Any other mapping or resolver may choose in a way of its own. */
    static boolean isSprings(Object component) {
        return component.getClass().getName().startsWith("org.springframework.");
    }
}
