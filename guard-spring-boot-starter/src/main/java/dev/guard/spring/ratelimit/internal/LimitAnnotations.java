package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.framework.Advised;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the {@link RateLimiter}s that apply to a method. */
final class LimitAnnotations {
    private static final String REQUEST_MAPPING = "org.springframework.web.bind.annotation.RequestMapping";

    private LimitAnnotations() {}

    /** The method's own, then its class's. The method is the one that {@code type} runs. */
    static List<MergedAnnotation<RateLimiter>> on(Method method, Class<?> type) {
        List<MergedAnnotation<RateLimiter>> ofClass = AnnotationScanner.nearest(type, RateLimiter.class);
        List<MergedAnnotation<RateLimiter>> own = AnnotationScanner.nearest(method, RateLimiter.class);
        if (ofClass.isEmpty() || !isCoveredByClass(method, type)) {
            return own;
        }
        return Stream.concat(own.stream(), ofClass.stream()).toList();
    }

    static boolean isRequestMapping(Method method) {
        return AnnotationScanner.annotationsOn(method).isPresent(REQUEST_MAPPING);
    }

    private static boolean isCoveredByClass(Method method, Class<?> type) {
        if (isRequestMapping(method)) {
            return true;
        }
        return !Modifier.isPrivate(method.getModifiers())
                && !Modifier.isStatic(method.getModifiers())
                && !ReflectionUtils.isObjectMethod(method)
                && !ClassUtils.hasMethod(Advised.class, method)
                && AnnotationScanner.methodsOf(type).stream().noneMatch(LimitAnnotations::isRequestMapping);
    }
}
