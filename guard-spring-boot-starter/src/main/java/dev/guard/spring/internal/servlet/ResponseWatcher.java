package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.request.ResponseView.End;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.DispatcherServlet;

/** Follows one request through its dispatches, to tell how it was answered. */
final class ResponseWatcher {
    private static final String ATTRIBUTE = ResponseWatcher.class.getName();

    private final List<Consumer<End>> onEnd = new ArrayList<>();
    private final List<Consumer<@Nullable Object>> onAsyncResult = new ArrayList<>();
    private boolean returned;
    private @Nullable Object result;
    private final TimeoutWatcher timeouts;

    private ResponseWatcher(HttpServletRequest request) {
        timeouts = new TimeoutWatcher(request);
    }

    static ResponseWatcher of(HttpServletRequest request) {
        ResponseWatcher watcher = find(request);
        if (watcher == null) {
            watcher = new ResponseWatcher(request);
            request.setAttribute(ATTRIBUTE, watcher);
        }
        return watcher;
    }

    /** Null if nothing waits for this request's outcome. */
    static @Nullable ResponseWatcher find(HttpServletRequest request) {
        return (ResponseWatcher) request.getAttribute(ATTRIBUTE);
    }

    void onEnd(Consumer<End> action) {
        onEnd.add(action);
    }

    /** The action gets the value or the error with which MVC resumes the request, on the container's thread. */
    void onAsyncResult(Consumer<@Nullable Object> action) {
        onAsyncResult.add(action);
    }

    boolean gaveUp() {
        return timeouts.gaveUp();
    }

    void handlerGave(@Nullable Object value) {
        result = value;
    }

    void dispatchBegan(HttpServletRequest request) {
        result = null;
        WebAsyncManager async = WebAsyncUtils.getAsyncManager(request);
        if (async.hasConcurrentResult()) {
            List<Consumer<@Nullable Object>> due = List.copyOf(onAsyncResult);
            onAsyncResult.clear();
            due.forEach(action -> action.accept(async.getConcurrentResult()));
        }
    }

    /** The status is final now. Acting before the body is sent means that the client's next request sees the refund. */
    void bodyIsDue(HttpServletRequest request, HttpServletResponse response) {
        if (isOutermost(request)) {
            finish(request, response);
        }
    }

    /** MVC hides an exception that it has answered with a page. That the handler never returned is the only sign. */
    void handlerReturned(HttpServletRequest request) {
        returned |= isOutermost(request);
    }

    void dispatchEnded(HttpServletRequest request, HttpServletResponse response, @Nullable Exception thrown) {
        if (!isOutermost(request)) {
            return;
        }
        request.removeAttribute(ATTRIBUTE);
        Throwable error = thrown != null ? thrown : handledException(request);
        if (error != null) {
            tell(new End(response.getStatus(), null, null, error));
        } else if (!returned) {
            tell(End.afterUnknownError(response.getStatus()));
        } else if (request.isAsyncStarted()) {
            request.getAsyncContext().addListener(new OwnAsyncContext(request, response));
        } else {
            finish(request, response);
        }
    }

    private void finish(HttpServletRequest request, HttpServletResponse response) {
        Dispatch dispatch = Dispatch.of(request);
        Object handler = dispatch == null ? null : dispatch.handler();
        tell(new End(response.getStatus(), handler, result, handledException(request)));
    }

    private void tell(@Nullable End end) {
        List<Consumer<End>> due = List.copyOf(onEnd);
        onEnd.clear();
        if (end != null && !gaveUp()) {
            due.forEach(action -> action.accept(end));
        }
    }

    /** An exception handler may have answered with status 200, here or after a forward. */
    private static @Nullable Throwable handledException(HttpServletRequest request) {
        return (Throwable) request.getAttribute(DispatcherServlet.EXCEPTION_ATTRIBUTE);
    }

    private static boolean isOutermost(HttpServletRequest request) {
        DispatcherType dispatch = request.getDispatcherType();
        return dispatch == DispatcherType.REQUEST || dispatch == DispatcherType.ASYNC;
    }

    /** For a handler that called {@code startAsync()} itself. MVC takes its request to be over when it returns. */
    private final class OwnAsyncContext implements AsyncListener {

        private final HttpServletRequest request;
        private final HttpServletResponse response;
        private volatile boolean broken;

        OwnAsyncContext(HttpServletRequest request, HttpServletResponse response) {
            this.request = request;
            this.response = response;
        }

        @Override
        public void onComplete(AsyncEvent event) {
            if (!broken) {
                finish(request, response);
            }
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            broken = true;
        }

        @Override
        public void onError(AsyncEvent event) {
            broken = true;
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }
    }
}
