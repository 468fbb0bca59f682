package dev.guard.spring.internal.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.web.servlet.function.RequestPredicates.GET;
import static org.springframework.web.servlet.function.RequestPredicates.POST;
import static org.springframework.web.servlet.function.RequestPredicates.methods;
import static org.springframework.web.servlet.function.RequestPredicates.param;
import static org.springframework.web.servlet.function.RequestPredicates.path;

import org.junit.jupiter.api.Test;
import org.springframework.http.HttpMethod;
import org.springframework.web.servlet.function.HandlerFunction;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

class FunctionalRoutesTest {
    @Test
    void aRouteHasThePathsAndMethodsThatItsPredicatesAskFor() {
        HandlerFunction<ServerResponse> ok = request -> ServerResponse.ok().build();
        RouterFunction<ServerResponse> function = RouterFunctions.route(
                        GET("/a b/{id:(x|y)}").and(param("next", "/not-a-path")), ok)
                .andRoute(path("/open/**").and(POST("/open/secret").negate()), ok)
                .andNest(
                        path("/api"),
                        RouterFunctions.route(
                                methods(HttpMethod.PUT, HttpMethod.PATCH).and(path("/c")), ok))
                .andRoute(request -> true, ok);

        assertThat(MvcRoutes.routesOf(function))
                .map(route -> route.method() + " " + route.path())
                .containsExactlyInAnyOrder("GET /a b/{id:(x|y)}", "* /open/**", "PUT /api/c", "PATCH /api/c", "* /**");
    }
}
