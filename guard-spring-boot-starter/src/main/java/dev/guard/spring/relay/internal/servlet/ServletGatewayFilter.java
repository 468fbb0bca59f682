package dev.guard.spring.relay.internal.servlet;

import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.request.RequestView.Addresses;
import dev.guard.spring.internal.servlet.ServletPaths;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.spring.relay.internal.ForwardedPrefix;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.function.ServerRequest;

/**
 * Distrusts what a client can tell a servlet gateway. It hides {@code Guard-Service}, so that a leaked token is no use
 * outside, and keeps a forwarded prefix from hiding a part of the path.
 */
public final class ServletGatewayFilter extends OncePerRequestFilter implements Ordered {
    /** Takes what the gateway gives a filter of headers. */
    public static Addresses addressesOf(Object request) {
        return Objects.requireNonNull(
                new ServletRequestView(((ServerRequest) request).servletRequest(), null).addresses());
    }

    /** Just behind Boot's filter for forwarding headers. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    /** A gateway may forward an error or an asynchronous dispatch too, and those begin with the unwrapped request. */
    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected boolean shouldNotFilterErrorDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (RoutedUrlFilter.isGarbled(request)) {
            // An error page would fail on the same URL.
            response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
            return;
        }
        String own = ServletRequestView.arrived(request).getContextPath();
        ServletPaths.mayBePassedOn(
                request, ForwardedPrefix.pathWith(own, request.getContextPath(), request.getRequestURI()));
        chain.doFilter(request.getHeader(ServiceTokens.HEADER) == null ? request : new Without(request), response);
    }

    private static final class Without extends HttpServletRequestWrapper {
        Without(HttpServletRequest request) {
            super(request);
        }

        @Override
        public @Nullable String getHeader(String name) {
            return ServiceTokens.HEADER.equalsIgnoreCase(name) ? null : super.getHeader(name);
        }

        @Override
        public Enumeration<String> getHeaders(String name) {
            return ServiceTokens.HEADER.equalsIgnoreCase(name)
                    ? Collections.emptyEnumeration()
                    : super.getHeaders(name);
        }

        @Override
        public Enumeration<String> getHeaderNames() {
            List<String> names = Collections.list(super.getHeaderNames());
            names.removeIf(ServiceTokens.HEADER::equalsIgnoreCase);
            return Collections.enumeration(names);
        }
    }
}
