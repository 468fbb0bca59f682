package dev.guard.spring.internal.servlet;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.MethodParameter;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Shows the {@link ResponseWatcher} what a handler returned, before any advice wraps it or a view is made of it. MVC asks this
 * kind of handler about every result, and this one never takes any.
 */
final class ResultSpy implements AsyncHandlerMethodReturnValueHandler, BeanPostProcessor {

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter) {
            List<HandlerMethodReturnValueHandler> handlers = new ArrayList<>(List.of(this));
            handlers.addAll(Objects.requireNonNullElse(adapter.getCustomReturnValueHandlers(), List.of()));
            adapter.setCustomReturnValueHandlers(handlers);
        }
        return bean;
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object result, MethodParameter type) {
        ServletRequestAttributes context = Dispatch.current();
        ResponseWatcher watcher = context == null ? null : ResponseWatcher.find(context.getRequest());
        if (watcher != null) {
            watcher.handlerGave(result);
        }
        return false;
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        return false;
    }

    @Override
    public void handleReturnValue(
            @Nullable Object result, MethodParameter type, ModelAndViewContainer view, NativeWebRequest request) {}
}
