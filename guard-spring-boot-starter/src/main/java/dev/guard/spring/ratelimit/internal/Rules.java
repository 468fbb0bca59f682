package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.ratelimit.internal.RuleCompiler.Place;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.MethodClassKey;
import org.springframework.util.ClassUtils;

/** Every limit of the application, each compiled once. */
public final class Rules {
    private static final LimitSettings NO_OVERRIDES = new Binder(List.of()).bindOrCreate("none", LimitSettings.class);

    private final RuleCompiler compiler;
    private final Map<String, LimitSettings> settings = new LinkedHashMap<>();
    private final Map<String, String> spellings = new HashMap<>();
    private final Map<Rule, LimitSettings> onPaths = new LinkedHashMap<>();
    private final Map<MethodClassKey, MethodRules> onMethods = new ConcurrentHashMap<>();
    private final Map<String, Rule> byBucketName = new ConcurrentHashMap<>();
    private final Set<String> matched = ConcurrentHashMap.newKeySet();

    /** A configured limit that cannot work is added to the mistakes and left out, so start-up stops before any request. */
    public Rules(KeyExpressions expressions, Map<String, LimitSettings> configured, SetupMistakes mistakes) {
        this.compiler = new RuleCompiler(expressions);
        configured.forEach((name, entry) -> mistakes.check(() -> configure(name, entry)));
        settings.forEach((name, entry) -> mistakes.check(() -> compileOnPaths(name, entry)));
    }

    private void compileOnPaths(String name, LimitSettings entry) {
        String where = "guard.rate-limit.limits." + name;
        if (!entry.paths().isEmpty()) {
            matched.add(relaxed(name));
            Rule rule = compiler.compile(RuleCompiler.DEFAULTS, entry, Place.named(name, null, where));
            onPaths.put(rule, entry);
            byBucketName.put(name, rule);
        } else if (!entry.methods().isEmpty()) {
            throw new SetupException(where + " has methods but no paths.", "Add paths, or remove the methods.");
        }
    }

    /**
     * Boot binds a limit once for each spelling of its name, such as a file's and an environment variable's, and each
     * time from all sources. The last spelling is the file's, so a variable never renames a limit's buckets.
     */
    private void configure(String name, LimitSettings entry) {
        String earlier = spellings.put(relaxed(name), name);
        LimitSettings duplicate = earlier == null ? null : settings.remove(earlier);
        settings.put(name, entry);
        if (duplicate != null && !duplicate.equals(entry)) {
            throw new SetupException(
                    "guard.rate-limit.limits has one limit twice, as " + earlier + " and " + name + ".",
                    "Spell it one way in every property source.");
        }
    }

    /** The limits that stand alone, each with its paths and methods. */
    public Map<Rule, LimitSettings> onPaths() {
        return onPaths;
    }

    /**
     * The limits on a method of a bean.
     *
     * @throws SetupException if one of them cannot work, and again at each call, so that the method never runs unlimited
     */
    public MethodRules on(Method method, Class<?> beanClass) {
        MethodClassKey key = new MethodClassKey(method, beanClass);
        MethodRules known = onMethods.get(key);
        if (known != null) {
            return known;
        }
        Class<?> type = ClassUtils.getUserClass(beanClass);
        MethodRules found =
                MethodRules.of(AnnotationScanner.implementation(method, type), type, compiler, this::overrides);
        found.rules().forEach(rule -> byBucketName.putIfAbsent(rule.bucketName(), rule));
        onMethods.put(key, found);
        return found;
    }

    private LimitSettings overrides(String name) {
        String spelling = spellings.get(relaxed(name));
        LimitSettings entry = spelling == null ? null : settings.get(spelling);
        if (entry == null) {
            return NO_OVERRIDES;
        }
        if (!entry.paths().isEmpty()) {
            throw new SetupException(
                    "guard.rate-limit.limits." + name
                            + " has paths, so it stands alone, but a @RateLimiter has that name too.",
                    "Remove the paths to override the annotation, or rename one of the two.");
        }
        matched.add(relaxed(name));
        return entry;
    }

    /** As Boot compares property names, since an environment variable can hold neither capitals nor dashes. */
    private static String relaxed(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    /** The configured names that have no paths and that no annotation met so far has. */
    List<String> unmatchedNames() {
        return settings.keySet().stream()
                .filter(name -> !matched.contains(relaxed(name)))
                .toList();
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(byBucketName.values().stream()
                .map(rule -> rule.limit().name())
                .collect(Collectors.<String, Set<String>>toCollection(TreeSet::new)));
    }

    /** One for each bucket name. Methods may share a default name, and still have buckets of their own. */
    Collection<Rule> all() {
        return byBucketName.values();
    }
}
