package dev.guard.spring.gate.internal;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.Coroutines;
import java.lang.reflect.Method;
import org.springframework.context.ApplicationContext;
import org.springframework.core.KotlinDetector;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;

/** Warns of a Kotlin suspend function whose token would stay sold although its order failed. */
final class SuspendFunctionCheck {

    private final ApplicationContext context;
    private final SetupMistakes mistakes;

    SuspendFunctionCheck(ApplicationContext context, SetupMistakes mistakes) {
        this.context = context;
        this.mistakes = mistakes;
    }

    void check(Method method, Class<?> beanClass) {
        Coroutines.warnIfItsEndIsHidden(method, "@SeckillGate", mistakes);
        if (KotlinDetector.isSuspendingFunction(method)
                && new AnnotationTransactionAttributeSource().getTransactionAttribute(method, beanClass) != null
                && context.getBeanNamesForType(ReactiveTransactionManager.class, true, false).length == 0) {
            mistakes.add(
                    "@SeckillGate on " + method.getDeclaringClass().getSimpleName() + "." + method.getName()
                            + " is a suspend function with @Transactional. Spring commits that transaction before the"
                            + " function runs, so its token stays sold even if it throws.",
                    "Remove suspend, or move both annotations to a plain function of another bean.");
        }
    }
}
