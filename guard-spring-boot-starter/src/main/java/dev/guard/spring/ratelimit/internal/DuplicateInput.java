package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.request.SentArguments;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Conventions;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;

/**
 * Decides what stands for each argument of a handler when duplicates are compared. That is what the client sent, because
 * the object made of it may hold more, such as the time of its creation or a row of the database. Each web stack supplies
 * the request's side. An argument whose source is not known, as from the application's own resolver, stands for itself.
 */
public abstract class DuplicateInput implements SentArguments.Source {

    /** The path's variables and the caller count in any case, and what the server keeps for a caller was not sent. */
    private static final List<String> COUNTED_ELSEWHERE = List.of(
            PathVariable.class.getName(),
            "org.springframework.web.bind.annotation.SessionAttribute",
            "org.springframework.security.core.annotation.AuthenticationPrincipal",
            "org.springframework.security.core.annotation.CurrentSecurityContext");

    private static final String NOTHING = "";

    protected final HandlerMethod handler;
    private final Predicate<MethodParameter> isForm;

    /** @param isForm whether Spring's data binder fills a parameter */
    protected DuplicateInput(HandlerMethod handler, Predicate<MethodParameter> isForm) {
        this.handler = handler;
        this.isForm = isForm;
    }

    protected abstract Map<String, String> pathVariables();

    /** The digest of the body, or the parts, that were read for this parameter; null if none were. */
    protected abstract @Nullable Object contentOf(MethodParameter parameter);

    /** What a {@code @RequestParam} of this name is made of; empty if that is no text. */
    protected abstract List<String> parameterValues(String name);

    /** All that the data binder is offered: the query, the form's fields and the uploads. */
    protected abstract MultiValueMap<String, Object> fields();

    protected abstract Map<String, String> headers();

    @Override
    public final SentArguments read() {
        Map<Integer, Object> byPosition = new HashMap<>();
        for (MethodParameter parameter : handler.getMethodParameters()) {
            Object sent = sentFor(parameter);
            if (sent != null) {
                byPosition.put(parameter.getParameterIndex(), sent);
            }
        }
        return new SentArguments(handler, pathVariables(), byPosition);
    }

    private @Nullable Object sentFor(MethodParameter parameter) {
        Object content = contentOf(parameter);
        if (content != null) {
            return content;
        }
        Class<?> type = parameter.nestedIfOptional().getNestedParameterType();
        boolean takesAll = Map.class.isAssignableFrom(type);
        MergedAnnotations annotations = MergedAnnotations.from(parameter.getParameterAnnotations());
        // All the headers would include those that a proxy or a tracer writes anew for each request.
        if (COUNTED_ELSEWHERE.stream().anyMatch(annotations::isPresent)
                || (takesAll && annotations.isPresent(RequestHeader.class))) {
            return NOTHING;
        }
        RequestParam named = parameter.getParameterAnnotation(RequestParam.class);
        if (named != null) {
            List<String> values = takesAll ? List.of() : parameterValues(nameOf(parameter, named.name()));
            return values.isEmpty() ? null : values;
        }
        ModelAttribute form = parameter.getParameterAnnotation(ModelAttribute.class);
        if (!isForm.test(parameter) || (form != null && !form.binding())) {
            return null;
        }
        String name = form == null || form.name().isEmpty()
                ? Conventions.getVariableNameForParameter(parameter)
                : form.name();
        return FormFields.boundTo(type, name, fields(), headers());
    }

    /** The name in a parameter's annotation, or else its own. */
    protected static String nameOf(MethodParameter parameter, String given) {
        if (!given.isEmpty()) {
            return given;
        }
        MethodParameter copy = parameter.clone();
        copy.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
        return String.valueOf(copy.getParameterName());
    }
}
