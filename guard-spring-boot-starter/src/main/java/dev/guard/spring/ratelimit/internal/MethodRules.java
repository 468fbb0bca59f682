package dev.guard.spring.ratelimit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.support.Digests;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.ratelimit.internal.RuleCompiler.Place;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/** The limits on one method of one class. */
public record MethodRules(List<Rule> rules, boolean isRequestMapping) {
    private static final int DIGEST_CHARACTERS = 8;

    /** Compiles them, or throws a {@link SetupException} that names the method, with the mistake of each limit. */
    static MethodRules of(
            Method method, Class<?> type, RuleCompiler compiler, Function<String, LimitSettings> settingsByName) {
        Class<?> owner = ownerOf(method, type);
        String where = where(method, type);
        List<Rule> rules = new ArrayList<>();
        Set<List<String>> unconditional = new HashSet<>();
        SetupMistakes mistakes = new SetupMistakes();
        List<MergedAnnotation<RateLimiter>> annotations = LimitAnnotations.on(method, type);
        for (int i = 0; i < annotations.size(); i++) {
            int position = i + 1;
            RateLimiter annotation = annotations.get(i).synthesize();
            Method declaring = AnnotationScanner.declaringMethod(annotations.get(i), method);
            String name = annotation.name().strip();
            mistakes.check(() -> {
                Place place = name.isEmpty()
                        ? unnamed(owner, method, position, declaring, where)
                        : Place.named(name, declaring, where);
                Rule rule = compiler.compile(annotation, settingsByName.apply(place.name()), place);
                if (rule.condition() == null && !unconditional.add(List.of(rule.bucketName(), annotation.key()))) {
                    throw new SetupException(
                            where + " has two limits named " + name + " with one key, which is one bucket.",
                            "Give each a name of its own.");
                }
                rules.add(rule);
            });
        }
        if (!annotations.isEmpty()) {
            mistakes.check(() -> checkEnforceable(method, rules, where));
        }
        mistakes.judge().ifPresent(all -> {
            throw all;
        });
        return new MethodRules(List.copyOf(rules), !rules.isEmpty() && LimitAnnotations.isRequestMapping(method));
    }

    /** The class that stands for a method in keys. That of a JDK proxy or a lambda has another name on each node. */
    static Class<?> ownerOf(Method method, Class<?> type) {
        return (Proxy.isProxyClass(type) || ClassUtils.isLambdaClass(type)) ? interfaceWith(method, type) : type;
    }

    private static Class<?> interfaceWith(Method method, Class<?> proxy) {
        return Arrays.stream(proxy.getInterfaces())
                .filter(candidate -> ClassUtils.hasMethod(candidate, method))
                .findFirst()
                .orElse(proxy);
    }

    /** Keys in Redis depend on this text, so it must not change. */
    static String signatureOf(Class<?> owner, Method method) {
        return owner.getName() + "." + method.getName()
                + Arrays.stream(method.getParameterTypes()).map(Class::getName).toList();
    }

    /** The bucket's name is a short digest of the signature, so that methods with one name get different buckets. */
    private static Place unnamed(Class<?> owner, Method method, int position, Method declaring, String where) {
        String signature = signatureOf(owner, method) + position;
        String digest = Base64.getUrlEncoder().encodeToString(Digests.sha256(signature.getBytes(UTF_8)));
        String name = owner.getSimpleName() + "." + method.getName() + "." + position;
        return new Place(name, "@" + digest.substring(0, DIGEST_CHARACTERS), declaring, where);
    }

    static void checkProxyCanIntercept(Method method, String where, String action) {
        int hidden = method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        if (hidden != 0 && !Proxy.isProxyClass(method.getDeclaringClass())) {
            throw new SetupException(
                    where + " would do nothing, because a proxy cannot intercept a " + Modifier.toString(hidden)
                            + " method.",
                    action);
        }
    }

    private static void checkEnforceable(Method method, List<Rule> rules, String where) {
        checkProxyCanIntercept(method, where, "Remove the modifier, or call TokenBuckets in the method.");
        if (rules.size() > TokenBuckets.MOST_CHARGES) {
            throw new SetupException(
                    where + " has " + rules.size() + " limits.", "Use at most " + TokenBuckets.MOST_CHARGES + ".");
        }
        if (needOf(rules) != Interest.ADMISSION) {
            ResultJudge.requireVisibleEnd(method, where);
        }
    }

    /** The most that any of these limits must know of a call's end. */
    static Interest needOf(List<Rule> rules) {
        if (rules.stream().anyMatch(rule -> rule.limit().failuresOnly())) {
            return Interest.SUCCESS;
        }
        return rules.stream().anyMatch(rule -> rule.limit().successesOnly()) ? Interest.EFFECT : Interest.ADMISSION;
    }

    static String where(Method method, Class<?> type) {
        return "@RateLimiter on " + ownerOf(method, type).getName() + "." + method.getName();
    }
}
