package dev.guard.spring.ratelimit.internal.servlet;

import dev.guard.spring.internal.request.ContentDigest;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.spring.ratelimit.internal.DuplicateInput;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.WebUtils;

/**
 * What a servlet request has for its handler. Asking for a parameter uses up the body of a form, so this asks only where
 * Spring MVC has asked already.
 */
final class ServletDuplicateInput extends DuplicateInput {

    private final HttpServletRequest request;
    private final Map<Integer, String> bodies = new ConcurrentHashMap<>();
    private @Nullable ContentDigest reading;

    ServletDuplicateInput(HandlerMethod handler, HttpServletRequest request, Predicate<MethodParameter> forms) {
        super(handler, forms);
        this.request = request;
    }

    /** False for a parameter of a {@code @ModelAttribute} method, or of a handler that the request was forwarded to. */
    boolean isOfHandler(MethodParameter parameter) {
        MethodParameter[] own = handler.getMethodParameters();
        return own.length > 0 && own[0].getExecutable().equals(parameter.getExecutable());
    }

    ContentDigest beginBody() {
        reading = new ContentDigest();
        return reading;
    }

    void endBody(MethodParameter parameter) {
        if (reading != null) {
            bodies.put(parameter.getParameterIndex(), reading.finish());
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Spring documents the attribute's type
    protected Map<String, String> pathVariables() {
        Object variables = request.getAttribute(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE);
        return variables == null ? Map.of() : (Map<String, String>) variables;
    }

    @Override
    protected @Nullable Object contentOf(MethodParameter parameter) {
        return MultipartRequest.class.isAssignableFrom(parameter.getParameterType())
                ? uploads()
                : bodies.get(parameter.getParameterIndex());
    }

    @Override
    protected List<String> parameterValues(String name) {
        String[] values = request.getParameterValues(name);
        return values == null || uploads().containsKey(name) ? List.of() : Arrays.asList(values);
    }

    @Override
    protected MultiValueMap<String, Object> fields() {
        MultiValueMap<String, Object> fields = new LinkedMultiValueMap<>();
        for (String name : Collections.list(request.getParameterNames())) {
            fields.addAll(name, parameterValues(name));
        }
        uploads().forEach(fields::addAll);
        return fields;
    }

    private Map<String, List<MultipartFile>> uploads() {
        MultipartRequest multipart = WebUtils.getNativeRequest(request, MultipartRequest.class);
        return multipart == null ? Map.of() : multipart.getMultiFileMap();
    }

    @Override
    protected Map<String, String> headers() {
        return new ServletRequestView(request, null).headers();
    }
}
