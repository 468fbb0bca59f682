package dev.guard.spring.ratelimit.internal.servlet;

import dev.guard.spring.internal.request.ContentDigest;
import dev.guard.spring.internal.request.SentArguments;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.json.MappingJacksonInputMessage;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ServletModelAttributeMethodProcessor;

/**
 * Hashes a body, or a part, as its converter reads it. It is added by hand, and so runs after the application's own advice.
 * Where that decrypts a body, the plain text counts, and not a cipher text that differs for each submit.
 */
final class DuplicateBodyAdvice extends RequestBodyAdviceAdapter implements BeanPostProcessor {

    private final List<RequestMappingHandlerAdapter> adapters = new CopyOnWriteArrayList<>();
    private final Map<MethodParameter, Boolean> forms = new ConcurrentHashMap<>();

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter) {
            adapter.setRequestBodyAdvice(List.of(this));
            adapters.add(adapter);
        }
        return bean;
    }

    /** Only Spring's own resolver counts, since a subclass may bind by rules of its own. */
    boolean isForm(MethodParameter parameter) {
        return forms.computeIfAbsent(
                parameter,
                absent -> adapters.stream()
                        .map(RequestMappingHandlerAdapter::getArgumentResolvers)
                        .flatMap(resolvers -> resolvers == null ? null : resolvers.stream())
                        .filter(resolver -> resolver.supportsParameter(parameter))
                        .findFirst()
                        .filter(resolver -> resolver.getClass() == ServletModelAttributeMethodProcessor.class)
                        .isPresent());
    }

    @Override
    public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> converter) {
        return inputOf(parameter) != null;
    }

    @Override
    public HttpInputMessage beforeBodyRead(
            HttpInputMessage message,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter)
            throws IOException {
        ServletDuplicateInput input = inputOf(parameter);
        if (input == null) {
            return message;
        }
        ContentDigest digest = input.beginBody();
        // Jackson's converter finds a @JsonView by the class of the message.
        if (message instanceof MappingJacksonInputMessage viewed && viewed.getDeserializationView() != null) {
            return new MappingJacksonInputMessage(
                    digest.tap(viewed.getBody()), viewed.getHeaders(), viewed.getDeserializationView());
        }
        return new HttpInputMessage() {
            @Override
            public InputStream getBody() throws IOException {
                return digest.tap(message.getBody());
            }

            @Override
            public HttpHeaders getHeaders() {
                return message.getHeaders();
            }
        };
    }

    @Override
    public Object afterBodyRead(
            Object body,
            HttpInputMessage message,
            MethodParameter parameter,
            Type type,
            Class<? extends HttpMessageConverter<?>> converter) {
        ServletDuplicateInput input = inputOf(parameter);
        if (input != null) {
            input.endBody(parameter);
        }
        return body;
    }

    private static @Nullable ServletDuplicateInput inputOf(MethodParameter parameter) {
        return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes context
                        && context.getRequest().getAttribute(SentArguments.ATTRIBUTE)
                                instanceof ServletDuplicateInput input
                        && input.isOfHandler(parameter)
                ? input
                : null;
    }
}
