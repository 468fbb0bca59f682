package dev.guard.spring.internal.reactive;

import dev.guard.spring.internal.routes.Mapping;
import dev.guard.spring.internal.routes.RouterWalk;
import dev.guard.spring.internal.routes.Routes;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.Resource;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.function.server.RequestPredicate;
import org.springframework.web.reactive.function.server.RequestPredicates;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.support.RouterFunctionMapping;
import org.springframework.web.reactive.handler.AbstractUrlHandlerMapping;
import org.springframework.web.reactive.resource.ResourceWebHandler;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.util.pattern.PathPattern;

/** Lists the routes that WebFlux serves. */
record WebFluxRoutes(ApplicationContext context) implements Routes {

    @Override
    public Listing list() {
        List<HandlerMapping> mappings =
                context.getBeanProvider(HandlerMapping.class).stream().toList();
        List<Mapping> routes = new ArrayList<>();
        List<Resource> folders = new ArrayList<>();
        boolean complete = !mappings.isEmpty();
        for (HandlerMapping mapping : mappings) {
            complete &= Routes.isSprings(mapping);
            if (mapping instanceof RequestMappingInfoHandlerMapping annotated) {
                annotated
                        .getHandlerMethods()
                        .forEach((info, handler) -> routes.addAll(Mapping.ofMethod(
                                info.getPatternsCondition().getPatterns().stream()
                                        .map(PathPattern::getPatternString)
                                        .toList(),
                                info.getMethodsCondition().getMethods(),
                                handler)));
            } else if (mapping instanceof AbstractUrlHandlerMapping byUrl) {
                byUrl.getHandlerMap()
                        .forEach((path, handler) -> routes.add(Mapping.ofHandler(path.getPatternString(), handler)));
                if (byUrl.getHandlerMap().get(byUrl.getPathPatternParser().parse("/**"))
                        instanceof ResourceWebHandler files) {
                    folders.addAll(files.getLocations());
                    // Its own resolver may answer any path, as for a single-page application.
                    complete &= files.getResourceResolvers().stream().allMatch(Routes::isSprings);
                }
            } else if (!(mapping instanceof RouterFunctionMapping functions)) {
                complete = false;
            } else if (functions.getRouterFunction() != null) {
                routes.addAll(routesOf(functions.getRouterFunction()));
            }
        }
        return new Listing(routes, folders, complete);
    }

    @Override
    public List<Mapping> otherServlets() {
        return List.of();
    }

    static List<Mapping> routesOf(RouterFunction<?> function) {
        return RouterWalk.through(
                RouterFunctions.Visitor.class,
                function::accept,
                RequestPredicates.Visitor.class,
                (predicate, visitor) -> ((RequestPredicate) predicate).accept(visitor));
    }
}
