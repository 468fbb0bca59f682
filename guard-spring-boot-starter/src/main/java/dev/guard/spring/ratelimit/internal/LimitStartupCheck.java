package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.Coroutines;
import java.lang.reflect.Method;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Compiles every bean's limits, lazy beans' too, so that a mistake stops start-up rather than the first call. */
public final class LimitStartupCheck implements SetupCheck {
    private final ConfigurableListableBeanFactory beans;
    private final Rules rules;
    private final boolean ignoreUnmatchedNames;

    public LimitStartupCheck(ConfigurableListableBeanFactory beans, Rules rules, boolean ignoreUnmatchedNames) {
        this.beans = beans;
        this.rules = rules;
        this.ignoreUnmatchedNames = ignoreUnmatchedNames;
    }

    @Override
    public void run() {
        AnnotationScanner.beanClasses(beans).forEach(this::compile);
        List<String> unmatched = rules.unmatchedNames();
        if (!unmatched.isEmpty() && !ignoreUnmatchedNames) {
            throw new SetupException(
                    "guard.rate-limit.limits has " + unmatched + " with no paths, and no @RateLimiter has that name."
                            + " The names in use are " + rules.names() + ".",
                    "Correct the name, put it on an annotation, or add paths. Write a name that has a dot or is not"
                            + " ASCII as \"[name]\".");
        }
        boolean webFlux = beans.getBeanNamesForType(DeferredCalls.class, true, false).length > 0;
        if (!rules.onPaths().isEmpty()
                && !webFlux
                && !ClassUtils.isPresent(
                        "org.springframework.web.servlet.DispatcherServlet", beans.getBeanClassLoader())) {
            throw new SetupException(
                    "guard.rate-limit.limits has paths, but this is not a Spring MVC or WebFlux application.",
                    "Add spring-boot-starter-web, or put @RateLimiter on the methods.");
        }
        if (!rules.names().isEmpty()) {
            // The store is lazy. Asking for it now reports a missing Redis connection factory now.
            warnOfOwnBuckets(beans.getBean(TokenBuckets.class));
            if (webFlux) {
                beans.getBean(AsyncTokenBuckets.class);
            }
        }
    }

    /** Such a bean may well honour them, so even {@code guard.strict} lets the application start. */
    private void warnOfOwnBuckets(TokenBuckets buckets) {
        List<String> timed = rules.names().stream()
                .filter(name -> rules.named(name).stream()
                        .map(Rule::limit)
                        .anyMatch(limit -> limit.lockFor().isPresent()
                                || limit.resetsEach().isPresent()))
                .toList();
        if (!timed.isEmpty() && AopProxyUtils.ultimateTargetClass(buckets) != Limiter.class) {
            LoggerFactory.getLogger(LimitStartupCheck.class)
                    .warn(
                            "The limits {} have lockFor or resetsEach, which work only if your own TokenBuckets bean implements them.",
                            timed);
        }
    }

    private void compile(Class<?> type) {
        for (Method method : AnnotationScanner.methodsOf(type)) {
            if (!LimitAnnotations.on(method, type).isEmpty()
                    && rules.on(method, type).rules().stream().anyMatch(Rule::failuresOnly)) {
                Coroutines.warnIfItsEndIsHidden(method, "@RateLimiter", SetupMistakes.of(beans));
            }
        }
    }
}
