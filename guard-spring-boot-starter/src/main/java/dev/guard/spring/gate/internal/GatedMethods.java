package dev.guard.spring.gate.internal;

import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.Coroutines;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.internal.expression.KeyExpressions;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.context.ApplicationContext;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.transaction.ReactiveTransactionManager;

/** Finds {@code @SeckillGate} on a method, on one that it overrides, or in a composed annotation. */
final class GatedMethods {
    static final Pointcut POINTCUT = new StaticMethodMatcherPointcut() {
        @Override
        public boolean matches(Method method, Class<?> beanClass) {
            return annotationOn(AnnotationScanner.implementation(method, beanClass)) != null;
        }
    };

    private final KeyExpressions expressions;
    private final ApplicationContext context;
    private final ReservationCheck reservationCheck;
    private final Map<MethodClassKey, GatedMethod> compiled = new ConcurrentHashMap<>();

    GatedMethods(KeyExpressions expressions, ApplicationContext context) {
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
            MergedAnnotation<SeckillGate> annotation =
                    AnnotationScanner.annotationsOn(own).get(SeckillGate.class);
            return new GatedMethod(
                    own,
                    AnnotationScanner.declaringMethod(annotation, own),
                    annotation.synthesize(),
                    expressions,
                    reservationCheck);
        });
    }

    static List<Method> in(Class<?> beanClass) {
        return AnnotationScanner.methodsOf(beanClass).stream()
                .filter(method -> annotationOn(method) != null)
                .toList();
    }

    /** Compiles a method at start-up, and adds whatever would keep its token from following its order. */
    void check(Method method, Class<?> beanClass, SetupMistakes mistakes) {
        if (mistakes.attempt(() -> on(method, beanClass))
                .filter(GatedMethod::reserves)
                .isPresent()) {
            mistakes.check(() -> reservationCheck.check(method, beanClass, mistakes));
        }
        mistakes.check(() -> Coroutines.requireVisibleEnd(method, GatedMethod.where(method)));
        mistakes.check(() -> ResultJudge.of(context)
                .requireReadableResult(method, beanClass, GatedMethod.where(method), Interest.EFFECT));
        if (KotlinDetector.isSuspendingFunction(method)
                && DeclaredTransaction.on(method, beanClass, context)
                        .anyMatch(declared -> !(declared.manager() instanceof ReactiveTransactionManager))) {
            mistakes.add(
                    GatedMethod.where(method)
                            + " is a suspend function with @Transactional. Spring commits that transaction before the"
                            + " function runs, so its token would stay sold even if it throws.",
                    "Remove suspend, or move both annotations to a plain function of another bean.");
        }
    }
}
