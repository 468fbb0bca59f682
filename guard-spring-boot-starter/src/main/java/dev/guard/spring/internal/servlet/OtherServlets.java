package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.Route;
import dev.guard.spring.internal.routes.Mapping;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.boot.web.servlet.ServletContextInitializerBeans;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;

/** Lists what the container serves beside Spring MVC: other servlets, and {@code @ServerEndpoint} beans. */
final class OtherServlets {
    /** The container's own servlets. They are mapped to everything, and serve only the files that exist. */
    private static final Set<String> FOR_FILES = Set.of("default", "jsp");

    private OtherServlets() {}

    static List<Mapping> in(ApplicationContext context) {
        ServletContext container = context instanceof WebApplicationContext web ? web.getServletContext() : null;
        Map<String, ? extends ServletRegistration> servlets =
                container == null ? Map.of() : container.getServletRegistrations();
        List<Mapping> routes = new ArrayList<>();
        if (container == null || servlets.isEmpty()) {
            // A test's mock container registers nothing.
            for (ServletContextInitializer bean : new ServletContextInitializerBeans(context)) {
                if (bean instanceof ServletRegistrationBean<?> one
                        && !(one.getServlet() instanceof DispatcherServlet)) {
                    add(
                            one.getServletName(),
                            one.getUrlMappings().isEmpty() ? List.of("/*") : one.getUrlMappings(),
                            routes);
                }
            }
        } else {
            servlets.values().stream()
                    .filter(one -> !FOR_FILES.contains(one.getName()) && !ServletTarget.isMvc(container, one))
                    .forEach(one -> add(one.getName(), one.getMappings(), routes));
        }
        if (ClassUtils.isPresent("jakarta.websocket.server.ServerEndpoint", OtherServlets.class.getClassLoader())) {
            String prefix = StringUtils.trimTrailingCharacter(
                    context.getEnvironment().getProperty("spring.mvc.servlet.path", ""), '/');
            // An endpoint that lies below MVC's servlet has its path written as MVC's routes have.
            WebSockets.pathsIn(context)
                    .map(path -> path.startsWith(prefix + "/") ? path.substring(prefix.length()) : path)
                    .forEach(path -> routes.add(new Mapping(path, "GET", "ServerEndpoint", null)));
        }
        return routes;
    }

    private static void add(String servlet, Collection<String> mappings, List<Mapping> routes) {
        mappings.forEach(mapping -> routes.add(new Mapping(patternOf(mapping), Route.ANY_METHOD, servlet, null)));
    }

    private static String patternOf(String mapping) {
        if (mapping.startsWith("*.")) {
            return "/**/" + mapping;
        }
        return switch (mapping) {
            case "" -> "/";
            case "/" -> "/**";
            default -> mapping.endsWith("/*") ? mapping + "*" : mapping;
        };
    }

    /** A class of its own, so that the rest loads without the WebSocket API. That API cannot list its endpoints. */
    private static final class WebSockets {
        static Stream<String> pathsIn(ApplicationContext beans) {
            return Stream.concat(
                    Stream.of(beans.getBeanNamesForAnnotation(ServerEndpoint.class))
                            .flatMap(name -> Stream.ofNullable(beans.findAnnotationOnBean(name, ServerEndpoint.class)))
                            .map(ServerEndpoint::value),
                    beans.getBeanProvider(ServerEndpointConfig.class).stream().map(ServerEndpointConfig::getPath));
        }
    }
}
