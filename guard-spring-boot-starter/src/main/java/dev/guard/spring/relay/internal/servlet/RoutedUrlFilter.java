package dev.guard.spring.relay.internal.servlet;

import static dev.guard.spring.internal.servlet.ServletRequestView.arrived;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.function.RouterFunctions;

/**
 * Makes the MVC gateway pass on the path by which it chose the route, as the WebFlux gateway does. By itself it chooses by
 * the path without a forwarded prefix, and sends the path with it. So with {@code StripPrefix=2}, a client's prefix
 * {@code /a/b/admin} would lead any route to {@code /admin}.
 *
 * <p>It comes last, to be behind a {@code ForwardedHeaderFilter} of any order.
 */
public final class RoutedUrlFilter extends OncePerRequestFilter implements Ordered {
    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (isGarbled(request)) {
            response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
        } else {
            boolean prefixed = !request.getContextPath().equals(arrived(request).getContextPath());
            chain.doFilter(prefixed ? new Unprefixed(request) : request, response);
        }
    }

    /**
     * Whether forwarding headers have made a URL whose path is not the request's. Spring joins the protocol, the host and
     * the prefix as text, so a {@code ?} in any of them turns the real path into a query.
     */
    static boolean isGarbled(HttpServletRequest request) {
        HttpServletRequest arrived = arrived(request);
        if (arrived.getHeader("Forwarded") == null
                && arrived.getHeader("X-Forwarded-Proto") == null
                && arrived.getHeader("X-Forwarded-Host") == null
                && arrived.getHeader("X-Forwarded-Prefix") == null) {
            return false;
        }
        try {
            return !request.getRequestURI()
                    .equals(URI.create(request.getRequestURL().toString()).getRawPath());
        } catch (IllegalArgumentException noUrl) {
            return true;
        }
    }

    /** The gateway's own controllers keep the prefix in the context path, from which Spring builds their links. */
    private static final class Unprefixed extends HttpServletRequestWrapper {
        Unprefixed(HttpServletRequest request) {
            super(request);
        }

        private boolean hasRoute() {
            return getAttribute(RouterFunctions.REQUEST_ATTRIBUTE) != null;
        }

        private String pathWithoutPrefix() {
            return arrived(this).getContextPath()
                    + super.getRequestURI().substring(super.getContextPath().length());
        }

        @Override
        public String getContextPath() {
            return hasRoute() ? arrived(this).getContextPath() : super.getContextPath();
        }

        @Override
        public String getRequestURI() {
            return hasRoute() ? pathWithoutPrefix() : super.getRequestURI();
        }

        /** The gateway may read this before it has a route, and keeps what it read. */
        @Override
        public StringBuffer getRequestURL() {
            StringBuffer url = super.getRequestURL();
            return new StringBuffer(url.substring(
                            0, url.length() - super.getRequestURI().length()))
                    .append(pathWithoutPrefix());
        }
    }
}
