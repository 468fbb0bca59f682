package dev.guard.spring.internal.startup;

import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.annotation.MergedAnnotation;

/**
 * Tells which calls within a bean are surely a mistake. A sale that skips its gate can oversell, so there every such
 * call is one. A bean may skip its own limit on purpose, as for a retry, so that is a mistake only where the
 * application is seen to use the bean, and never to call the method: the annotation then never applies at all.
 */
final class SelfCalls {
    /** Stands for the caller of a {@code @PostConstruct} method and the like. */
    static final String LIFECYCLE = "the lifecycle";

    private static final List<String> CALLBACKS =
            List.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

    /** By any other annotation, such as {@code @GetMapping} or {@code @DubboService}, a framework may find a method. */
    private static final String ASKS_FOR_NO_CALLS =
            "(dev\\.guard\\.spring\\.annotation|java|kotlin|jakarta\\.(annotation|inject|transaction)"
                    + "|org\\.springframework\\.(stereotype|context\\.annotation|transaction|cache|validation|lang"
                    + "|scheduling\\.annotation(?=\\.Async)))\\..*";

    private static final Pattern INERT_ON_A_METHOD = Pattern.compile(ASKS_FOR_NO_CALLS);
    private static final Pattern INERT_ON_A_CLASS = Pattern.compile(ASKS_FOR_NO_CALLS + "|org\\.springframework\\..*");

    private final List<Class<?>> beanClasses;
    private final Map<Class<?>, Calls> calls = new HashMap<>();

    SelfCalls(List<Class<?>> beanClasses) {
        this.beanClasses = beanClasses;
    }

    /** The names of the bean's own methods that should not call this annotated one. */
    Set<String> thatSkip(Class<? extends Annotation> annotation, Method method, Class<?> type) {
        Set<String> callers = new TreeSet<>(madeBy(type).onThis(method));
        // A caller that has been checked itself, such as an overload, may go on without a second charge.
        AnnotationScanner.methodsOf(type).stream()
                .filter(caller -> callers.contains(caller.getName()))
                .filter(caller -> AnnotationScanner.annotationsOn(caller).isPresent(annotation)
                        || AnnotationScanner.annotationsOn(type).isPresent(annotation))
                .filter(caller -> annotation != SeckillGate.class || buyAtOneGate(caller, method))
                .forEach(caller -> callers.remove(caller.getName()));
        boolean isCallback = isCallback(method);
        if (isCallback) {
            callers.add(LIFECYCLE);
        }
        if (callers.isEmpty() || annotation == SeckillGate.class) {
            return callers;
        }
        boolean isUsed = isCallback
                || AnnotationScanner.methodsOf(type).stream().anyMatch(each -> mayBeReachedFromOutside(each, type));
        return isUsed && !mayBeReachedFromOutside(method, type) ? callers : Set.of();
    }

    /** Their keys are the same, or they are overloads, whose expressions may spell one key in two ways. */
    private static boolean buyAtOneGate(Method one, Method other) {
        List<String> keys = Stream.of(one, other)
                .map(method -> AnnotationScanner.annotationsOn(method).get(SeckillGate.class))
                .map(gate -> gate.getString("key").strip())
                .distinct()
                .toList();
        return keys.size() == 1
                || (one.getName().equals(other.getName())
                        && keys.stream().anyMatch(key -> key.contains("#") || key.contains("$")));
    }

    private static boolean isCallback(Method method) {
        return CALLBACKS.stream().anyMatch(AnnotationScanner.annotationsOn(method)::isPresent)
                || (method.getName().equals("afterPropertiesSet")
                        && InitializingBean.class.isAssignableFrom(method.getDeclaringClass()));
    }

    private boolean mayBeReachedFromOutside(Method method, Class<?> type) {
        return hasAnnotationBeyond(INERT_ON_A_METHOD, method)
                || hasAnnotationBeyond(INERT_ON_A_CLASS, type)
                || beanClasses.stream().anyMatch(other -> madeBy(other).onAnother(method, type));
    }

    private static boolean hasAnnotationBeyond(Pattern inert, AnnotatedElement element) {
        return AnnotationScanner.annotationsOn(element).stream()
                .filter(MergedAnnotation::isDirectlyPresent)
                .map(MergedAnnotation::getType)
                .anyMatch(type -> !inert.matcher(type.getName()).matches()
                        && (!isMadeOfGuards(type) || hasAnnotationBeyond(inert, type)));
    }

    /** As an application's own {@code @Throttled} may be. */
    private static boolean isMadeOfGuards(Class<?> annotation) {
        return Arrays.stream(annotation.getAnnotations())
                .anyMatch(each -> each.annotationType().getPackage().equals(SeckillGate.class.getPackage()));
    }

    private Calls madeBy(Class<?> type) {
        return calls.computeIfAbsent(type, Calls::new);
    }
}
