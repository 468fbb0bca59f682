package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.request.HandlerMethods;
import dev.guard.spring.internal.request.ResponseView;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.http.HttpHeaders;

/** A servlet response, as the rules see it. */
final class ServletResponseView implements ResponseView {
    private final HttpServletRequest request;
    private final HttpServletResponse response;

    private final Liveness liveness;

    ServletResponseView(HttpServletRequest request, HttpServletResponse response, Liveness liveness) {
        this.request = request;
        this.response = response;
        this.liveness = liveness;
    }

    @Override
    public void setExposedHeaders(Map<String, String> headers) {
        liveness.write(() -> {
            headers.forEach(response::setHeader);
            String names = String.join(", ", headers.keySet());
            if (request.getHeader(HttpHeaders.ORIGIN) != null
                    && !response.getHeaders(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS)
                            .contains(names)) {
                response.addHeader(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, names);
            }
        });
    }

    @Override
    public int status() {
        return liveness.read(response::getStatus, NONE::status);
    }

    @Override
    public void onEnd(Consumer<End> action) {
        liveness.write(() -> ResponseWatcher.of(request).onEnd(action));
    }

    @Override
    public boolean isAnsweredBy(Method method, Class<?> beanClass) {
        return liveness.read(
                () -> {
                    Dispatch dispatch = Dispatch.of(request);
                    return dispatch != null
                            && dispatch.thread().equals(Thread.currentThread())
                            && HandlerMethods.runs(dispatch.handler(), method, beanClass);
                },
                () -> false);
    }
}
