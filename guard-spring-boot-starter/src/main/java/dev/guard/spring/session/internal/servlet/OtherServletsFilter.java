package dev.guard.spring.session.internal.servlet;

import dev.guard.GuardException;
import dev.guard.spring.internal.servlet.ServletPaths;
import dev.guard.spring.internal.servlet.ServletTarget;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.ServiceCheck;
import dev.guard.spring.web.RefusalWriter;
import dev.guard.spring.web.internal.WrappedRefusals;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.filter.RequestContextFilter;

/**
 * The login check for what Spring MVC's interceptor never sees: other servlets, and the container's WebSocket endpoints.
 *
 * <p>It runs where the interceptor would: after the application's filters, so that a refusal has their CORS headers. That
 * is why it is a plain bean with no order, since Boot puts a registration bean before the application's plain filters. The
 * container adds its own filter for WebSockets after all of Boot's.
 */
final class OtherServletsFilter extends OncePerRequestFilter {
    private record Checks(LoginRules rules, ServiceCheck services, LoginCheck login, RefusalWriter writer) {}

    /** Looked up late: the container makes its filters before most beans exist. */
    private final Supplier<Checks> checks;

    /** {@code GuardContext} needs it. Boot has none on the management port, nor where the application sets MVC up itself. */
    private final RequestContextFilter requestContext = new RequestContextFilter();

    OtherServletsFilter(BeanFactory beans) {
        checks = SingletonSupplier.of(() -> new Checks(
                beans.getBean(LoginRules.class),
                beans.getBean(ServiceCheck.class),
                beans.getBean(LoginCheck.class),
                beans.getBean(RefusalWriter.class)))::obtain;
    }

    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return ServletTarget.of(request) == ServletTarget.MVC || isView(request);
    }

    /** A page that a route renders is that route's answer. No client can ask for one under {@code /WEB-INF}. */
    private boolean isView(HttpServletRequest request) {
        if (request.getDispatcherType() == DispatcherType.REQUEST) {
            return false;
        }
        String path = ServletPaths.mapped(request);
        return path.startsWith("/WEB-INF/")
                || (ServletTarget.isJsp(request)
                        && !checks.get().rules.hasRuleFor(ServletTokenRequest.inFilter(request)));
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        // Boot gives every dispatch to a filter of this type. A forward or an include must not then pass as seen.
        request.removeAttribute(getAlreadyFilteredAttributeName());
        if (RequestContextHolder.getRequestAttributes() == null) {
            requestContext.doFilter(request, response, (same, alsoSame) -> checkAndServe(request, response, chain));
        } else {
            checkAndServe(request, response, chain);
        }
    }

    private void checkAndServe(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Checks with = checks.get();
        try {
            ServletTokenRequest sent = ServletTokenRequest.inFilter(request);
            with.services.check(null, sent);
            with.login.judge(sent, response, null);
            chain.doFilter(request, response);
        } catch (RuntimeException | ServletException thrown) {
            GuardException refusal = WrappedRefusals.in(thrown);
            // An included page cannot set the status, so its refusal is that of the page that includes it.
            if (refusal == null || response.isCommitted() || request.getDispatcherType() == DispatcherType.INCLUDE) {
                throw thrown;
            } else if (!isAllowedPreflight(request, response)) {
                with.writer.write(request, response, refusal);
            }
        }
    }

    /** A filter has allowed it and passed it on. It gets an empty answer, since the servlet might serve data to it. */
    private static boolean isAllowedPreflight(HttpServletRequest request, HttpServletResponse response) {
        return CorsUtils.isPreFlightRequest(request)
                && response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN);
    }
}
