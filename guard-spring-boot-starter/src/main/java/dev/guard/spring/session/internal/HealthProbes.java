package dev.guard.spring.session.internal;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** Recognises the actuator's health endpoint. The path alone does not tell, since a controller may lie under it too. */
public final class HealthProbes {
    private record Endpoint(PathPattern paths, boolean isHealth) {}

    /** The longest path comes first, since another endpoint may lie below health's. */
    private final Supplier<List<Endpoint>> endpoints;

    public HealthProbes(ApplicationContext context) {
        endpoints = SingletonSupplier.of(() -> Actuator.endpointsIn(context))::obtain;
    }

    boolean include(@Nullable Object handler, Supplier<PathContainer> path) {
        if (!(handler instanceof HandlerMethod method)
                || !isTheActuators(method.getBeanType().getName())) {
            return false;
        }
        PathContainer routed = path.get();
        return endpoints.get().stream()
                .filter(endpoint -> endpoint.paths().matches(routed))
                .findFirst()
                .map(Endpoint::isHealth)
                .orElse(false);
    }

    private static boolean isTheActuators(String type) {
        return type.startsWith("org.springframework.boot.") && type.contains(".actuate.");
    }

    /** A class of its own, so that the rest loads without the actuator. */
    private static final class Actuator {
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
