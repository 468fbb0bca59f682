package dev.guard.spring.session.internal;

import dev.guard.spring.internal.request.RoutedPath;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.server.PathContainer;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Recognises the actuator's endpoints. The path alone does not tell, since a controller may lie under it too. */
public final class ActuatorRoutes {
    private static final String ENDPOINT = "org.springframework.boot.actuate.endpoint.annotation.Endpoint";
    private static final boolean PRESENT = ClassUtils.isPresent(
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType",
            ActuatorRoutes.class.getClassLoader());

    private record Endpoint(PathPattern paths, boolean isHealth) {}

    /** The longest path comes first, since another endpoint may lie below health's. */
    private final Supplier<List<Endpoint>> endpoints;

    private final Supplier<List<PathPattern>> asServlets;
    private final boolean onOwnPort;
    private final Set<String> operators;

    public ActuatorRoutes(ApplicationContext context) {
        Binder binder = Binder.get(context.getEnvironment());
        String role = binder.bind("guard.actuator.write-role", String.class)
                .orElse("")
                .strip();
        String prefix = binder.bind("spring.mvc.servlet.path", String.class).orElse("");
        operators = role.isEmpty() ? Set.of() : Set.of(role);
        onOwnPort = PRESENT && Actuator.isOnOwnPort(context);
        endpoints = SingletonSupplier.of(() -> PRESENT ? Actuator.endpointsIn(context) : List.<Endpoint>of())::obtain;
        asServlets = SingletonSupplier.of(() -> endpoints.get().stream()
                .filter(endpoint -> !endpoint.isHealth())
                .map(endpoint -> PathPatternParser.defaultInstance.parse(
                        ("/" + prefix + endpoint.paths().getPatternString()).replaceAll("/+", "/")))
                .toList())::obtain;
    }

    /** Boot's own handler, or a controller that is an endpoint, such as Spring Cloud Gateway's. */
    static boolean isHandler(Class<?> type) {
        String name = type.getName();
        return (name.startsWith("org.springframework.boot.") && name.contains(".actuate."))
                || MergedAnnotations.from(type, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                        .isPresent(ENDPOINT);
    }

    /** Takes the path of a request that goes to one of the actuator's handlers. */
    boolean isHealth(PathContainer path) {
        return endpoints.get().stream()
                .filter(endpoint -> endpoint.paths().matches(path))
                .findFirst()
                .map(Endpoint::isHealth)
                .orElse(false);
    }

    /** Takes the path of a request that goes to another servlet. An endpoint may be one, as Jolokia is. */
    boolean isServlet(PathContainer path) {
        return RoutedPath.matches(asServlets.get(), path);
    }

    boolean sharesTheApplicationsPort() {
        return !onOwnPort;
    }

    /** The write role, if there is one. */
    Set<String> operators() {
        return operators;
    }

    /** A class of its own, so that the rest loads without the actuator. */
    private static final class Actuator {
        static boolean isOnOwnPort(ApplicationContext context) {
            return ManagementPortType.get(context.getEnvironment()) == ManagementPortType.DIFFERENT;
        }

        static List<Endpoint> endpointsIn(ApplicationContext context) {
            Map<String, Boolean> paths = new HashMap<>(Map.of("/livez/", true, "/readyz/", true));
            Binder binder = Binder.get(context.getEnvironment());
            binder.bind("management.endpoint.health.group", Bindable.mapOf(String.class, Group.class))
                    .ifBound(groups -> groups.values().stream()
                            .map(Group::additionalPath)
                            .filter(StringUtils::hasText)
                            .forEach(text -> paths.put(asFolder(text.substring(text.indexOf(':') + 1)), true)));
            context.getBeanProvider(PathMappedEndpoints.class).ifAvailable(endpoints -> {
                endpoints.getAllPaths().forEach(path -> paths.put(asFolder(path), false));
                String health = endpoints.getPath(EndpointId.of("health"));
                if (health != null) {
                    paths.put(asFolder(health), true);
                }
            });
            return paths.entrySet().stream()
                    .sorted(Map.Entry.comparingByKey(
                            Comparator.comparingInt(String::length).reversed()))
                    .map(path -> new Endpoint(
                            PathPatternParser.defaultInstance.parse(path.getKey() + "**"), path.getValue()))
                    .toList();
        }

        private static String asFolder(String path) {
            return ("/" + path + "/").replaceAll("/+", "/");
        }
    }

    /** @param additionalPath such as {@code server:/healthz} */
    record Group(@DefaultValue("") String additionalPath) {}
}
