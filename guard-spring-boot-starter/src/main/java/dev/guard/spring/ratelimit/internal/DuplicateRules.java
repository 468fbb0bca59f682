package dev.guard.spring.ratelimit.internal;

import dev.guard.duplicates.internal.Duplicates;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpressions;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/** Every {@code @RejectDuplicates} of the application, each compiled once. */
public final class DuplicateRules {
    private static final Duration LONGEST_WINDOW = Duration.ofDays(366);

    private final KeyExpressions expressions;
    private final DuplicateKeys keys;
    private final OnStoreFailure overallPolicy;
    private final Map<MethodClassKey, Optional<DuplicateRule>> known = new ConcurrentHashMap<>();

    public DuplicateRules(KeyExpressions expressions, DuplicateKeys keys, OnStoreFailure overallPolicy) {
        this.keys = keys;
        this.expressions = expressions;
        this.overallPolicy = overallPolicy;
    }

    /** The method is the one that its bean's class runs. */
    static boolean isOn(Method method) {
        return AnnotationScanner.annotationsOn(method).isPresent(RejectDuplicates.class);
    }

    /** Compiles those of all beans, lazy ones too, and adds their mistakes. False if there are none. */
    public boolean compileAll(ConfigurableListableBeanFactory beans) {
        boolean any = false;
        for (Class<?> type : AnnotationScanner.beanClasses(beans)) {
            for (Method method : AnnotationScanner.methodsOf(type)) {
                if (isOn(method)) {
                    any = true;
                    SetupMistakes.of(beans).check(() -> on(method, type));
                    String where = "@RejectDuplicates on " + type.getName() + "." + method.getName();
                    SetupMistakes.of(beans)
                            .check(() ->
                                    ResultJudge.of(beans).requireReadableResult(method, type, where, Interest.EFFECT));
                }
            }
        }
        return any;
    }

    /** Empty if the method has no such annotation. It throws a {@link SetupException} if the annotation cannot work. */
    public Optional<DuplicateRule> on(Method method, Class<?> beanClass) {
        MethodClassKey key = new MethodClassKey(method, beanClass);
        Optional<DuplicateRule> rule = known.get(key);
        if (rule == null) {
            Class<?> type = ClassUtils.getUserClass(beanClass);
            Method implementation = AnnotationScanner.implementation(method, type);
            rule = AnnotationScanner.nearest(implementation, RejectDuplicates.class).stream()
                    .findFirst()
                    .map(found -> compile(found, implementation, MethodRules.ownerOf(implementation, type)));
            known.put(key, rule);
        }
        return rule;
    }

    /** Whether the method has the annotation, with no key. */
    public boolean compareArgumentsOf(Method method, Class<?> beanClass) {
        return on(method, beanClass).filter(DuplicateRule::comparesArguments).isPresent();
    }

    private DuplicateRule compile(MergedAnnotation<RejectDuplicates> found, Method method, Class<?> owner) {
        RejectDuplicates annotation = found.synthesize();
        String where = "@RejectDuplicates on " + owner.getName() + "." + method.getName();
        MethodRules.checkProxyCanIntercept(method, where, "Remove the modifier.");
        ResultJudge.requireVisibleEnd(method, where);
        Function<Call, String> key = annotation.key().isBlank()
                ? keys.callerAndArguments(method, owner, where)
                : expressions
                        .compile(
                                annotation.key(),
                                AnnotationScanner.declaringMethod(found, method),
                                "the key of " + where)
                        .expectText()::distinctText;
        try {
            return new DuplicateRule(
                    new Duplicates.Rule(
                            owner.getSimpleName() + "." + method.getName(),
                            windowOf(annotation, where),
                            RuleCompiler.policyIn(annotation.onStoreFailure()).orElse(overallPolicy)),
                    key.andThen(keys.prefixOf(owner, method)::concat),
                    annotation.key().isBlank(),
                    expressions.placeholders().inMessage(annotation.message(), "the message of " + where));
        } catch (IllegalArgumentException e) {
            throw new SetupException(where + " cannot work: " + e.getMessage() + ".", "Correct the annotation.", e);
        }
    }

    private Duration windowOf(RejectDuplicates annotation, String where) {
        Duration within = expressions.placeholders().inDuration(annotation.within(), "the within of " + where);
        if (within.isNegative() || within.compareTo(LONGEST_WINDOW) > 0) {
            throw new IllegalArgumentException("within must be from 0s to 366d, but is " + annotation.within());
        }
        return within;
    }
}
