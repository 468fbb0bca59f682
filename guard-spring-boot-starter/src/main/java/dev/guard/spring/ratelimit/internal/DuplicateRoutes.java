package dev.guard.spring.ratelimit.internal;

import dev.guard.Refusal;
import dev.guard.spring.internal.RouteProtection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** Lists a route's check for duplicates. */
public final class DuplicateRoutes implements RouteProtection {
    private final DuplicateRules rules;

    public DuplicateRoutes(DuplicateRules rules) {
        this.rules = rules;
    }

    @Override
    public List<Check> checksOn(String pattern, Set<String> methods, @Nullable HandlerMethod handler) {
        if (handler == null) {
            return List.of();
        }
        return rules.on(handler.getMethod(), handler.getBeanType()).stream()
                .map(found -> new Check(
                        "duplicates",
                        "within " + found.rule().within(),
                        Set.of(Refusal.DUPLICATE_REQUEST.status(), Refusal.STORE_UNAVAILABLE.status())))
                .toList();
    }
}
