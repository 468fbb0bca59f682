package dev.guard.spring.internal.servlet;

import dev.guard.internal.support.Causes;
import dev.guard.spring.internal.request.Answer;
import dev.guard.spring.internal.request.EndListener;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.AsyncServerResponse;
import org.springframework.web.servlet.function.EntityResponse;
import org.springframework.web.servlet.function.RenderingResponse;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import org.springframework.web.servlet.view.RedirectView;

/**
 * Judges and follows the results that only Spring MVC knows. Most of them have room for one callback, which belongs to
 * the application, so their end is seen through the request. With no request it stays in doubt.
 */
public final class MvcResults {

    private MvcResults() {}

    /** Null for a result that is not one of Spring MVC's own. */
    public static @Nullable Answer read(@Nullable Object result) {
        if (result instanceof ModelAndView page) {
            HttpStatusCode status = page.getStatus();
            boolean named = status == null && page.isReference();
            return new Answer(
                    status == null ? Answer.OK : status.value(), page, named || page.getView() instanceof RedirectView);
        } else if (result instanceof ServerResponse response && !(result instanceof AsyncServerResponse)) {
            int status = response.statusCode().value();
            if (response instanceof EntityResponse<?> body) {
                return body.entity() instanceof CompletionStage
                        ? Answer.unseen(status)
                        : new Answer(status, body.entity());
            }
            return response instanceof RenderingResponse
                    ? new Answer(status, response, true)
                    : new Answer(status, null);
        }
        return result instanceof RedirectView ? new Answer(Answer.OK, result, true) : null;
    }

    public static boolean endsLater(Object result) {
        return result instanceof DeferredResult
                || result instanceof WebAsyncTask
                || result instanceof ResponseBodyEmitter
                || result instanceof StreamingResponseBody
                || result instanceof AsyncServerResponse;
    }

    /**
     * Watches this thread's request for what can befall any work that ends later.
     *
     * @return tells whether the request has timed out or lost its client; empty if this thread has no request
     */
    public static Optional<BooleanSupplier> watchRequest(EndListener listener) {
        return Optional.ofNullable(requestOfThisThread()).map(request -> {
            ResponseWatcher watcher = ResponseWatcher.of(request);
            watcher.onAsyncResult(value -> {
                if (value instanceof RejectedExecutionException neverStarted) {
                    listener.failed(neverStarted);
                }
            });
            return watcher::gaveUp;
        });
    }

    /** Returns the result, or one of the same kind that reports its end. */
    public static Object follow(Object result, EndListener listener) {
        HttpServletRequest request = requestOfThisThread();
        if (result instanceof StreamingResponseBody body) {
            return (StreamingResponseBody) out -> write(body, out, listener);
        } else if (result instanceof DeferredResult<?> deferred) {
            followDeferred(deferred, request, listener);
        } else if (request != null && result instanceof WebAsyncTask<?> task) {
            TaskWatcher watcher = new TaskWatcher(task.getCallable(), listener);
            WebAsyncUtils.getAsyncManager(request).registerCallableInterceptor(watcher, watcher);
        } else if (request != null && handlerCanReturn(result, request)) {
            // Spring wraps an emitter in a DeferredResult of its own, so only the request's result tells its end.
            ResponseWatcher.of(request).onAsyncResult(value -> streamEnded(value, listener));
        }
        return result;
    }

    private static @Nullable HttpServletRequest requestOfThisThread() {
        ServletRequestAttributes context = Dispatch.current();
        Dispatch dispatch = context == null ? null : Dispatch.of(context.getRequest());
        return context != null && dispatch != null && dispatch.thread().equals(Thread.currentThread())
                ? context.getRequest()
                : null;
    }

    private static void followDeferred(
            DeferredResult<?> deferred, @Nullable HttpServletRequest request, EndListener listener) {
        if (deferred.hasResult()) {
            listener.gave(deferred.getResult());
        } else if (request != null) {
            ResponseWatcher.of(request).onAsyncResult(value -> {
                if (deferred.hasResult()) {
                    listener.gave(deferred.getResult());
                } else {
                    listener.abandoned();
                }
            });
        }
    }

    /** False where the request's result must be something else than this, which a service may have returned. */
    private static boolean handlerCanReturn(Object result, HttpServletRequest request) {
        Dispatch dispatch = Dispatch.of(request);
        if (dispatch == null || !(dispatch.handler() instanceof HandlerMethod handler)) {
            return result instanceof ServerResponse;
        }
        ResolvableType type = ResolvableType.forMethodParameter(handler.getReturnType());
        if (ResponseEntity.class.isAssignableFrom(type.toClass())) {
            type = type.as(ResponseEntity.class).getGeneric();
        }
        return type.toClass().isInstance(result);
    }

    private static void write(StreamingResponseBody body, OutputStream out, EndListener listener) throws IOException {
        Runnable leave = listener.starting();
        try {
            body.writeTo(out);
        } catch (Throwable error) {
            streamEnded(error, listener);
            throw error;
        } finally {
            leave.run();
        }
        listener.gave(null);
    }

    /** Writing to a client that has left throws an {@code IOException}, which says nothing about the work. */
    private static void streamEnded(@Nullable Object value, EndListener listener) {
        if (value instanceof Throwable error
                && Causes.find(error, IOException.class).isPresent()) {
            listener.abandoned();
        } else {
            listener.gave(value);
        }
    }

    /** Spring calls both methods on the thread that runs the task. */
    private static final class TaskWatcher implements CallableProcessingInterceptor {

        private final Callable<?> task;
        private final EndListener listener;
        private Runnable leave = () -> {};

        TaskWatcher(Callable<?> task, EndListener listener) {
            this.task = task;
            this.listener = listener;
        }

        @Override
        public <T> void preProcess(NativeWebRequest request, Callable<T> running) {
            if (task.equals(running)) {
                leave = listener.starting();
            }
        }

        @Override
        public <T> void postProcess(NativeWebRequest request, Callable<T> ran, @Nullable Object value) {
            if (task.equals(ran)) {
                leave.run();
                listener.gave(value);
            }
        }
    }
}
