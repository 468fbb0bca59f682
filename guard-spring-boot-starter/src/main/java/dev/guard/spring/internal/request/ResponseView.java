package dev.guard.spring.internal.request;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** The response to a {@link RequestView}. The defaults describe a call that has none. */
public interface ResponseView {
    ResponseView NONE = new ResponseView() {};

    /** Sets headers, and lets the scripts of a page that CORS admits read them. */
    default void setExposedHeaders(Map<String, String> headers) {}

    /**
     * How a request was answered.
     *
     * @param result what the handler gave in the end; null if that was nothing, or was not seen
     * @param error what was thrown, even if an exception handler has answered it with status 200
     */
    record End(
            int status,
            @Nullable Object handler,
            @Nullable Object result,
            @Nullable Throwable error) {

        /** Whether the handler is a method of a class that passes this test. */
        public boolean handlerIs(BiPredicate<Method, Class<?>> test) {
            return handler instanceof HandlerMethod method && test.test(method.getMethod(), method.getBeanType());
        }

        /** The end after an exception that the web stack hides. It is null unless the status rules out a timeout. */
        public static @Nullable End afterUnknownError(int status) {
            return status / 100 == 4 ? new End(status, null, null, null) : null;
        }
    }

    /** The status so far. */
    default int status() {
        return Answer.OK;
    }

    /** Runs an action once the request has been answered. It never does if the end is in doubt, as after a timeout. */
    default void onEnd(Consumer<End> action) {}

    /** Whether it is written on an event loop. An action for {@link #onEnd} must then not block. */
    default boolean isNonBlocking() {
        return false;
    }

    /** Holds a non-blocking response back until some work has ended, in whichever way. The work has its own deadline. */
    default void sendAfter(CompletableFuture<?> work) {}

    /** Whether the web stack is calling this method as the request's handler, so that its result becomes the response. */
    default boolean isAnsweredBy(Method method, Class<?> beanClass) {
        return false;
    }
}
