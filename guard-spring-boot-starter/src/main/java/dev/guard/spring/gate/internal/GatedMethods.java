package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.expression.KeyExpressions;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/** Finds {@code @SeckillGate} on a method, on one that it overrides, or in a composed annotation. */
final class GatedMethods {
    static final Pointcut POINTCUT = new StaticMethodMatcherPointcut() {
        @Override
        public boolean matches(Method method, Class<?> beanClass) {
            return annotationOn(AnnotationScanner.implementation(method, beanClass)) != null;
        }
    };

    private final KeyExpressions expressions;
    private final SetupMistakes mistakes;
    private final ApplicationContext context;
    private final ReservationCheck reservationCheck;
    private final SuspendFunctionCheck suspendFunctions;
    private final Map<MethodClassKey, GatedMethod> compiled = new ConcurrentHashMap<>();

    GatedMethods(KeyExpressions expressions, ApplicationContext context) {
        this.mistakes = SetupMistakes.of(context);
        this.suspendFunctions = new SuspendFunctionCheck(context, mistakes);
        this.reservationCheck = new ReservationCheck(context);
        this.context = context;
        this.expressions = expressions;
    }

    static @Nullable SeckillGate annotationOn(Method method) {
        return AnnotationScanner.annotationsOn(method)
                .get(SeckillGate.class)
                .synthesize(MergedAnnotation::isPresent)
                .orElse(null);
    }

    /** For a method that {@link #POINTCUT} matches. */
    GatedMethod on(Method method, Class<?> beanClass) {
        return compiled.computeIfAbsent(new MethodClassKey(method, beanClass), absent -> {
            Method own = AnnotationScanner.implementation(method, beanClass);
            suspendFunctions.check(own, beanClass);
            return compile(own);
        });
    }

    private GatedMethod compile(Method method) {
        MergedAnnotation<SeckillGate> annotation =
                AnnotationScanner.annotationsOn(method).get(SeckillGate.class);
        Method declaring = AnnotationScanner.declaringMethod(annotation, method);
        try {
            return new GatedMethod(method, declaring, annotation.synthesize(), expressions, reservationCheck);
        } catch (SetupException mistake) {
            return compileWithOwnNames(method, declaring, annotation.synthesize(), mistake);
        }
    }

    /** Release 0.1.0 read the names of the implementation, and an application that relies on that must still start. */
    private GatedMethod compileWithOwnNames(Method method, Method declaring, SeckillGate gate, SetupException mistake) {
        GatedMethod gated;
        try {
            gated = new GatedMethod(method, method, gate, expressions, reservationCheck);
        } catch (SetupException alsoWrong) {
            throw mistake;
        }
        mistakes.add(
                "@SeckillGate on " + declaring.getDeclaringClass().getSimpleName() + "." + declaring.getName()
                        + " works only with the parameters of its implementation in "
                        + method.getDeclaringClass().getSimpleName() + ".",
                "Use the parameter names of the method that has the annotation, or move it to the implementation.");
        return gated;
    }

    /** Compiles all of a class's annotations, and says whether it has any. */
    boolean compileAll(Class<?> beanClass) {
        List<Method> methods = AnnotationScanner.methodsOf(beanClass).stream()
                .filter(method -> annotationOn(method) != null)
                .toList();
        for (Method method : methods) {
            GatedMethod gated = on(method, beanClass);
            if (gated.reserves()) {
                reservationCheck.check(method, beanClass, gated.where());
            }
            if (gated.buysCart()) {
                requireCarts(gated.where());
            }
        }
        return !methods.isEmpty();
    }

    /** A bean that was written for an earlier release has only the default methods, which sell no cart. */
    private void requireCarts(String where) {
        Class<?> type = context.getBean(Gates.class).getClass();
        if (ClassUtils.getMethod(type, "acquireAll", String.class, Map.class).isDefault()) {
            throw new SetupException(
                    where + " buys a cart, but the Gates bean " + type.getName() + " cannot.",
                    "Implement acquireAll and confirm(Cart) in it.");
        }
    }
}
