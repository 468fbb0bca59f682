package dev.guard.spring.ratelimit.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.ResultJudge;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Compiles every bean's limits, lazy beans' too, so that a mistake stops start-up rather than the first call. */
public final class LimitStartupCheck implements SetupCheck {
    private final ConfigurableListableBeanFactory beans;
    private final Rules rules;
    private final boolean ignoreUnmatchedNames;
    private final SetupMistakes mistakes;

    public LimitStartupCheck(ConfigurableListableBeanFactory beans, Rules rules, boolean ignoreUnmatchedNames) {
        this.beans = beans;
        this.rules = rules;
        this.ignoreUnmatchedNames = ignoreUnmatchedNames;
        this.mistakes = SetupMistakes.of(beans);
    }

    @Override
    public void run() {
        for (Class<?> type : AnnotationScanner.beanClasses(beans)) {
            for (Method method : AnnotationScanner.methodsOf(type)) {
                if (!LimitAnnotations.on(method, type).isEmpty()) {
                    mistakes.check(() -> ResultJudge.of(beans)
                            .requireReadableResult(
                                    method,
                                    type,
                                    MethodRules.where(method, type),
                                    MethodRules.needOf(rules.on(method, type).rules())));
                }
            }
        }
        List<String> unmatched = rules.unmatchedNames();
        if (!unmatched.isEmpty() && !ignoreUnmatchedNames) {
            mistakes.add(
                    "guard.rate-limit.limits has " + unmatched + " with no paths, and no @RateLimiter has that name."
                            + " The names in use are " + rules.names() + ".",
                    "Correct the name, put it on an annotation, or add paths. Write a name that has a dot or is not"
                            + " ASCII as \"[name]\".");
        }
        if (!rules.onPaths().isEmpty() && !hasAWebStack()) {
            mistakes.add(
                    "guard.rate-limit.limits has paths, but this is not a Spring MVC or WebFlux application.",
                    "Add spring-boot-starter-web, or put @RateLimiter on the methods.");
        }
        if (!rules.all().isEmpty()) {
            checkTheStore();
        }
    }

    private boolean hasAWebStack() {
        return beans.getBeanNamesForType(DeferredCalls.class, true, false).length > 0
                || ClassUtils.isPresent(
                        "org.springframework.web.servlet.DispatcherServlet", beans.getBeanClassLoader());
    }

    /** The store is lazy. Asking for it now reports a missing Redis connection factory now. */
    private void checkTheStore() {
        Backend backend = beans.getBean(Backend.class);
        rules.all().forEach(rule -> Limiter.mustKeep(rule.limit(), backend));
        // This makes the limiter too, which the first request might otherwise do on an event loop.
        beans.getBean(Enforcer.class).asyncLimiter();
    }
}
