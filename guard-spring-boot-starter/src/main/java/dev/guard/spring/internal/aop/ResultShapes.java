package dev.guard.spring.internal.aop;

import static dev.guard.spring.internal.Supertypes.isOneOf;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/** Knows the results in which applications report a failure with no exception and no error status. */
final class ResultShapes {
    private static final Set<String> VERDICTS = Set.of("code", "success");
    private static final Set<String> CONTENTS = Set.of("message", "msg", "data");

    private static final Pattern FAILURE_FACTORY = Pattern.compile("error|fail|failed|failure");
    private static final Pattern GETTER = Pattern.compile("^(get|is)(?=[A-Z])");
    private static final Pattern JSON_VERDICT = Pattern.compile("\"(code|success)\"\\s*:");

    /** These types are named as text, since their libraries are optional. */
    private static final Set<String> HOLDERS = Set.of(
            "org.springframework.http.HttpEntity",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask");

    private static final Set<String> NO_VALUE = Set.of(
            "void",
            "java.lang.Void",
            "kotlin.Unit",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

    private static final Set<String> VIEWS = Set.of(
            "org.springframework.web.servlet.ModelAndView",
            "org.springframework.web.servlet.View",
            "org.springframework.web.reactive.result.view.Rendering",
            "org.springframework.web.reactive.result.view.View");

    private static final Set<String> JSON_TREES = Set.of(
            "com.fasterxml.jackson.databind.JsonNode", "tools.jackson.databind.JsonNode", "com.google.gson.JsonObject");

    private static final ClassValue<Boolean> IS_ENVELOPE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !type.getName().startsWith("java.")
                    && (namesAnEnvelope(propertiesOf(type)) || isAMapForFailures(type));
        }
    };

    private ResultShapes() {}

    /** The declared type of what a method gives in the end, inside any future, publisher or entity. */
    static Class<?> declaredBy(Method method, Class<?> beanClass) {
        return declaredInside(ResultShapes::holdsAValue, method, beanClass);
    }

    /** Whether the method declares one value, so that null or an empty result is a way to say that it found none. */
    static boolean promisesAValue(Method method, Class<?> beanClass) {
        Class<?> type = declaredInside(holder -> holdsAValue(holder) && !holdsMany(holder), method, beanClass);
        return type != Object.class && !holdsAValue(type) && !isOneOf(NO_VALUE, type);
    }

    private static Class<?> declaredInside(Predicate<Class<?>> holders, Method method, Class<?> beanClass) {
        // A parameter, unlike the method, knows what a suspend function returns.
        MethodParameter result = new MethodParameter(method, -1).withContainingClass(beanClass);
        ResolvableType type = ResolvableType.forMethodParameter(result);
        while (holders.test(type.toClass()) && type.hasGenerics()) {
            type = type.getGeneric(0);
        }
        return type.toClass();
    }

    private static boolean holdsAValue(Class<?> type) {
        return Stream.of(Future.class, CompletionStage.class, Callable.class, Optional.class)
                        .anyMatch(holder -> holder.isAssignableFrom(type))
                || isOneOf(HOLDERS, type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
    }

    private static boolean holdsMany(Class<?> type) {
        ReactiveAdapter adapter = ReactiveAdapterRegistry.getSharedInstance().getAdapter(type);
        return adapter != null && adapter.isMultiValue();
    }

    /** Whether it has {@code code} or {@code success} beside a message or data, or is a map that stands for such a type. */
    static boolean isEnvelope(Class<?> type) {
        return IS_ENVELOPE.get(type);
    }

    static boolean isView(Class<?> type) {
        return isOneOf(VIEWS, type);
    }

    /** Whether text that this method returns is the name of a view, and not a body. */
    static boolean namesViews(Method method, Class<?> beanClass) {
        String responseBody = "org.springframework.web.bind.annotation.ResponseBody";
        var onMethod = AnnotationScanner.annotationsOn(method);
        var onClass = AnnotationScanner.annotationsOn(beanClass);
        return onMethod.isPresent("org.springframework.web.bind.annotation.RequestMapping")
                && !onMethod.isPresent(responseBody)
                && !onClass.isPresent(responseBody)
                && !method.getGenericReturnType().getTypeName().matches(".*\\.(Http|Response)Entity\\b.*");
    }

    /** For a value that no declared type gave away. It does not try to read what the value says. */
    static boolean mayReportAFailure(Object value) {
        if (value instanceof Map<?, ?> map) {
            return isEnvelope(map.getClass()) || hasAVerdict(map);
        } else if (value instanceof CharSequence || isOneOf(JSON_TREES, value.getClass())) {
            String text = value.toString().stripLeading();
            return text.startsWith("redirect:")
                    || (text.startsWith("{") && JSON_VERDICT.matcher(text).find());
        }
        return value.equals(false) || isEnvelope(value.getClass());
    }

    /** Applications differ on the code for a success, but in none is it 500. */
    static boolean hasCode500(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().anyMatch(entry -> "code".equals(entry.getKey()) && is500(entry.getValue()));
        }
        Field code = isEnvelope(value.getClass()) ? ReflectionUtils.findField(value.getClass(), "code") : null;
        return code != null && code.trySetAccessible() && is500(ReflectionUtils.getField(code, value));
    }

    private static boolean is500(@Nullable Object code) {
        return String.valueOf(code).equals("500");
    }

    /** Kotlin's {@code Result} is a value class: a failure is passed bare, or in a box whose text tells it. */
    static boolean isKotlinFailure(Object value) {
        return value.getClass().getName().startsWith("kotlin.Result")
                && value.toString().startsWith("Failure(");
    }

    /** A lone {@code code} that is text may be a coupon's. One that is a number is a status. */
    private static boolean hasAVerdict(Map<?, ?> map) {
        Set<String> names = new HashSet<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            String name = String.valueOf(entry.getKey()).toLowerCase(Locale.ROOT);
            if (VERDICTS.contains(name)
                    && (entry.getValue() instanceof Number || entry.getValue() instanceof Boolean)) {
                return true;
            }
            names.add(name);
        }
        return namesAnEnvelope(names);
    }

    private static boolean namesAnEnvelope(Set<String> names) {
        return !Collections.disjoint(names, VERDICTS) && !Collections.disjoint(names, CONTENTS);
    }

    /** A class such as {@code AjaxResult extends HashMap} has no fields to go by, but a factory such as {@code error()}. */
    private static boolean isAMapForFailures(Class<?> type) {
        return Map.class.isAssignableFrom(type)
                && Stream.of(type.getMethods())
                        .anyMatch(method -> Modifier.isStatic(method.getModifiers())
                                && method.getReturnType() == type
                                && FAILURE_FACTORY.matcher(method.getName()).matches());
    }

    private static Set<String> propertiesOf(Class<?> type) {
        Set<String> names = new HashSet<>();
        ReflectionUtils.doWithFields(
                type,
                field -> names.add(field.getName().toLowerCase(Locale.ROOT)),
                field -> !Modifier.isStatic(field.getModifiers()));
        for (Method method : type.getMethods()) {
            if (method.getParameterCount() == 0 && !Modifier.isStatic(method.getModifiers())) {
                names.add(GETTER.matcher(method.getName()).replaceFirst("").toLowerCase(Locale.ROOT));
            }
        }
        return names;
    }
}
