package dev.guard.spring.internal.aop;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Writes the body of a {@code FailureDetector} for a start-up message, in the terms of the application's own type. */
final class ExampleDetectors {
    static final String FOR_BOOLEAN = "Boolean.FALSE.equals(result)";

    private ExampleDetectors() {}

    static String forEnvelope(Class<?> type) {
        String wildcards = "?, ".repeat(type.getTypeParameters().length).replaceFirst("(.+), $", "<$1>");
        String test = getter(type, "isSuccess", "getSuccess", "success")
                .map(success -> "!r." + success.getName() + "()")
                .or(() -> getter(type, "getCode", "code")
                        .map(code -> isNotOk("r." + code.getName() + "()", code.getReturnType())))
                .or(() -> Optional.ofNullable(ReflectionUtils.findField(type, "code"))
                        .map(code -> isNotOk("r.code", code.getType())))
                .orElse(Map.class.isAssignableFrom(type) ? isNotOk("r.get(\"code\")", Object.class) : "!r.success");
        return "result instanceof " + type.getSimpleName() + wildcards + " r && " + test;
    }

    static String forView(Class<?> type) {
        return switch (type.getSimpleName()) {
            case "String" -> "result instanceof String view && view.matches(\"login|redirect:/login.*\")";
            case "ModelAndView" -> "result instanceof ModelAndView page && \"login\".equals(page.getViewName())";
            case "Rendering" -> "result instanceof Rendering page && \"login\".equals(page.view())";
            default -> "result instanceof RedirectView view && view.getUrl().startsWith(\"/login\")";
        };
    }

    private static String isNotOk(String code, Class<?> type) {
        return Number.class.isAssignableFrom(ClassUtils.resolvePrimitiveIfNecessary(type))
                ? code + " != 200"
                : "!\"200\".equals(String.valueOf(" + code + "))";
    }

    /** An envelope often has a static factory named {@code success} too. */
    private static Optional<Method> getter(Class<?> type, String... names) {
        return Stream.of(names)
                .map(name -> ReflectionUtils.findMethod(type, name))
                .filter(Objects::nonNull)
                .filter(method -> !method.getReturnType().isAssignableFrom(type))
                .findFirst();
    }
}
