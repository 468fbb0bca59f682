package dev.guard.spring.session.internal.streams.servlet;

import dev.guard.spring.session.internal.streams.SessionStreams;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.context.request.async.WebAsyncUtils;

/** Puts a {@link StreamResponse} round each response, and tells it when each dispatch ends. */
final class StreamFilter implements Filter {
    private final SessionStreams streams;

    StreamFilter(SessionStreams streams) {
        this.streams = streams;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        StreamResponse watched =
                request.getDispatcherType() == DispatcherType.ASYNC ? StreamResponse.in(response) : null;
        ServletResponse passedOn = response;
        if (watched == null || watched.wasGivenUp()) {
            watched = new StreamResponse((HttpServletRequest) request, (HttpServletResponse) response, streams);
            passedOn = watched;
            WebAsyncUtils.getAsyncManager(request).registerDeferredResultInterceptor(StreamResponse.class, watched);
        }
        try {
            chain.doFilter(request, passedOn);
        } catch (IOException failure) {
            // Spring 6.1 passes this on. Tomcat would log it, and skip the listeners that tell an emitter of its end.
            if (!watched.isCutOff()) {
                throw failure;
            }
        } finally {
            watched.dispatchEnded(request.isAsyncStarted() ? request.getAsyncContext() : null);
        }
    }
}
