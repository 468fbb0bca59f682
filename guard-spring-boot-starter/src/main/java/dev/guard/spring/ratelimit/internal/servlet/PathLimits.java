package dev.guard.spring.ratelimit.internal.servlet;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.servlet.RequestCheck;
import dev.guard.spring.internal.servlet.ServletPaths;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.PathRule;
import dev.guard.spring.ratelimit.internal.Rule;
import dev.guard.spring.ratelimit.internal.Rules;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.springframework.web.cors.CorsUtils;

/** Applies the limits that have paths. A request pays each at most once, and a preflight pays nothing. */
public final class PathLimits implements RequestCheck {
    private final CheckOrder order;
    private final List<PathRule> paths;
    private final Enforcer enforcer;

    /** The order is {@link CheckOrder#USER_PATH_LIMITS} for the limits that read {@code user}, or that of the others. */
    public PathLimits(CheckOrder order, Rules rules, Enforcer enforcer) {
        this.order = order;
        this.paths = PathRule.at(order, rules);
        this.enforcer = enforcer;
    }

    @Override
    public CheckOrder order() {
        return order;
    }

    @Override
    public void check(HttpServletRequest request, HttpServletResponse response, Object handler) {
        DispatcherType dispatch = request.getDispatcherType();
        if (paths.isEmpty()
                || (dispatch != DispatcherType.REQUEST && dispatch != DispatcherType.FORWARD)
                || CorsUtils.isPreFlightRequest(request)) {
            return;
        }
        List<Rule> matching = PathRule.matching(paths, request.getMethod(), ServletPaths.of(request));
        if (matching.isEmpty()) {
            return;
        }
        RequestView view = new ServletRequestView(request, response);
        enforcer.admit(matching, Call.of(view), true).settleWhenAnswered();
    }
}
