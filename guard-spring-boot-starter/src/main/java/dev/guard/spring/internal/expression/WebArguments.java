package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.Supertypes;
import dev.guard.spring.internal.request.ContentDigest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** How {@link ArgumentText} treats the types of a web stack. They go by name, since each stack is optional. */
final class WebArguments {

    /** These describe the request or the response, and may differ between two submits of one form. */
    private static final Set<String> LEFT_OUT = Set.of(
            "java.security.Principal",
            "org.springframework.http.HttpHeaders",
            "org.springframework.ui.Model",
            "org.springframework.validation.Errors",
            "org.springframework.web.bind.support.SessionStatus",
            "org.springframework.web.util.UriComponentsBuilder");

    /** These compare by what their getters return. */
    private static final Map<String, List<String>> GETTERS = Map.of(
            "jakarta.servlet.http.Part", List.of("getSubmittedFileName", "getSize", "getInputStream"),
            "org.springframework.web.multipart.MultipartFile",
                    List.of("getOriginalFilename", "getSize", "getInputStream"),
            "org.springframework.http.HttpEntity", List.of("getBody"),
            "org.springframework.http.codec.multipart.FilePart", List.of("filename"),
            "org.springframework.http.codec.multipart.FormFieldPart", List.of("value"));

    private record Kind(boolean leftOut, List<Method> getters) {}

    private static final ClassValue<Kind> KINDS = new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
            return new Kind(
                    Supertypes.isOneOf(LEFT_OUT, type),
                    Supertypes.of(type)
                            .flatMap(each -> GETTERS.getOrDefault(each.getName(), List.of()).stream()
                                    .map(getter -> ClassUtils.getMethod(each, getter)))
                            .toList());
        }
    };

    private WebArguments() {}

    static boolean isLeftOut(Class<?> type) {
        return KINDS.get(type).leftOut();
    }

    /** What stands for the value; empty for one that compares in the usual way. */
    static List<@Nullable Object> partsOf(Object value) {
        List<@Nullable Object> parts = new ArrayList<>();
        for (Method getter : KINDS.get(value.getClass()).getters()) {
            parts.add(
                    getter.getReturnType() == InputStream.class
                            ? digestOf(value, getter)
                            : ReflectionUtils.invokeMethod(getter, value));
        }
        return parts;
    }

    /** Each call of the getter opens the stored upload anew, so the method still finds all of it. */
    private static @Nullable String digestOf(Object upload, Method getter) {
        try {
            return ContentDigest.of((InputStream) getter.invoke(upload));
        } catch (ReflectiveOperationException | IOException movedByTheCaller) {
            return null;
        }
    }
}
