package dev.guard.spring.gate.internal;

import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.RouteProtection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** Describes the gate on a controller method. One on a service behind it cannot be seen from the route. */
final class GatedRoutes implements RouteProtection {
    @Override
    public List<Check> checksOn(String pattern, Set<String> methods, @Nullable HandlerMethod handler) {
        SeckillGate gate = handler == null ? null : GatedMethods.annotationOn(handler.getMethod());
        if (gate == null) {
            return List.of();
        }
        Set<Integer> statuses =
                gate.member().isBlank() ? Set.of(400, 401, 404, 409, 429, 503) : Set.of(400, 404, 409, 429, 503);
        return List.of(new Check("gate", gate.key(), statuses));
    }
}
