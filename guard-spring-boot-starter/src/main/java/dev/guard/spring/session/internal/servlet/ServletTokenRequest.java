package dev.guard.spring.session.internal.servlet;

import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.internal.servlet.ServletPaths;
import dev.guard.spring.session.internal.TokenRequest;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.cors.CorsUtils;

/** A servlet request, as the rules of the login see it. */
record ServletTokenRequest(HttpServletRequest request, boolean inFilter) implements TokenRequest {

    /** For a request that Spring MVC is serving. */
    ServletTokenRequest(HttpServletRequest request) {
        this(request, false);
    }

    static ServletTokenRequest inFilter(HttpServletRequest request) {
        return new ServletTokenRequest(request, true);
    }

    @Override
    public String method() {
        return request.getMethod();
    }

    @Override
    public RoutedPath path() {
        return inFilter ? ServletPaths.inFilter(request) : ServletPaths.of(request);
    }

    @Override
    public @Nullable String query() {
        return request.getQueryString();
    }

    @Override
    public @Nullable String header(String name) {
        return request.getHeader(name);
    }

    @Override
    public List<String> headers(String name) {
        return Collections.list(request.getHeaders(name));
    }

    @Override
    public List<String> cookies(String name) {
        return Stream.ofNullable(request.getCookies())
                .flatMap(Arrays::stream)
                .filter(cookie -> cookie.getName().equals(name))
                .map(Cookie::getValue)
                .toList();
    }

    @Override
    public boolean isCrossOrigin() {
        try {
            return CorsUtils.isCorsRequest(request);
        } catch (IllegalArgumentException | IllegalStateException malformedOrigin) {
            return true;
        }
    }
}
