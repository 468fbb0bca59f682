package dev.guard.spring.internal.startup;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.ratelimit.internal.LimitAnnotations;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;

/** Warns of a limit or a gate on a method whose calls do not pass Guard's proxy. */
final class ProxyCheck implements BeanFactoryPostProcessor, SetupCheck {
    private static final String GATE = "@SeckillGate";

    /** The annotations by which frameworks find the methods that they call. */
    private static final Pattern ENTRY_POINT =
            Pattern.compile(".*(Mapping|Exchange|Listener|Scheduled|Operation|Job|Handler)");

    private static final List<String> CALLBACKS =
            List.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

    private final ConfigurableListableBeanFactory beans;
    private final SetupMistakes mistakes;

    /** The beans that Spring itself made during start-up. A test's mock is not among them, and rightly has no proxy. */
    private final Set<String> made = ConcurrentHashMap.newKeySet();

    private final Map<Class<?>, Calls> callsByClass = new HashMap<>();

    ProxyCheck(ConfigurableListableBeanFactory beans, SetupMistakes mistakes) {
        this.beans = beans;
        this.mistakes = mistakes;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
        factory.addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (factory.containsBeanDefinition(name)) {
                    made.add(name);
                }
                return bean;
            }
        });
    }

    @Override
    public void run() {
        BestEffort.check("annotated beans", this::check);
        callsByClass.clear();
    }

    private void check() {
        List<Class<?>> classes = AnnotationScanner.beanClasses(beans);
        for (Class<?> type : classes) {
            List<Method> guarded = AnnotationScanner.methodsOf(type).stream()
                    .filter(method -> !annotationOn(method, type).isEmpty())
                    .toList();
            if (!guarded.isEmpty()) {
                checkInstances(type, guarded.get(0));
                guarded.forEach(method -> checkMethod(method, type));
                checkSelfCalls(type, guarded, classes);
            }
        }
    }

    /** Empty if the method has none of them. */
    private static String annotationOn(Method method, Class<?> type) {
        if (AnnotationScanner.annotationsOn(method).isPresent(SeckillGate.class)) {
            return GATE;
        }
        if (AnnotationScanner.annotationsOn(method).isPresent(RejectDuplicates.class)) {
            return "@RejectDuplicates";
        }
        return LimitAnnotations.on(method, type).isEmpty() ? "" : "@RateLimiter";
    }

    private static String place(Method method, Class<?> type) {
        return annotationOn(method, type) + " on " + type.getName() + "." + method.getName();
    }

    private void checkInstances(Class<?> type, Method example) {
        for (String name : made) {
            Object bean = beans.getSingleton(name);
            if (bean != null && bean.getClass() == type && !Proxy.isProxyClass(type)) {
                mistakes.add(
                        place(example, type) + " does nothing, because the bean " + name + " has no proxy. It was"
                                + " created too early, or it is itself an aspect or an advice.",
                        "Have the BeanPostProcessor that depends on it ask for it through @Lazy or an ObjectProvider, or"
                                + " move the method to another bean.");
            }
        }
    }

    private void checkMethod(Method method, Class<?> type) {
        if (isCallback(method) && isWrittenOn(method)) {
            mistakes.add(
                    place(method, type) + " does nothing, because Spring calls a lifecycle method without the proxy.",
                    "Move the work to a method of another bean, and call that.");
        }
        boolean packagePrivate = (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0;
        if (packagePrivate
                && isWrittenOn(method)
                && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
            mistakes.add(
                    place(method, type) + " does nothing, because a proxy cannot override a package-private method of"
                            + " another package.",
                    "Make the method protected or public.");
        }
    }

    private static boolean isCallback(Method method) {
        return CALLBACKS.stream().anyMatch(AnnotationScanner.annotationsOn(method)::isPresent)
                || (method.getName().equals("afterPropertiesSet")
                        && InitializingBean.class.isAssignableFrom(method.getDeclaringClass()));
    }

    /** An annotation on a class covers many methods, and its author need not have meant each. */
    private static boolean isWrittenOn(Method method) {
        MergedAnnotations annotations = AnnotationScanner.annotationsOn(method);
        return annotations.isPresent(SeckillGate.class)
                || annotations.isPresent(RateLimiter.class)
                || annotations.isPresent(RejectDuplicates.class);
    }

    /**
     * A bean may skip its own limit on purpose, so a limit is reported only if nothing else reaches it. A sale that skips
     * its gate can oversell, so a gate is always reported.
     */
    private void checkSelfCalls(Class<?> type, List<Method> guarded, List<Class<?>> allClasses) {
        Calls calls = callsByClass.computeIfAbsent(type, Calls::madeBy);
        for (Method method : guarded) {
            String annotation = annotationOn(method, type);
            Set<String> callers = new TreeSet<>(calls.onThis(method));
            guarded.stream()
                    .filter(other -> annotationOn(other, type).equals(annotation))
                    .forEach(other -> callers.remove(other.getName()));
            if (!callers.isEmpty()
                    && isWrittenOn(method)
                    && (annotation.equals(GATE) || !isReachedFromOutside(method, type, allClasses))) {
                mistakes.add(
                        place(method, type) + " is skipped when " + String.join(" or ", callers)
                                + " calls it, because a" + " call within a bean does not pass the proxy.",
                        "Move the method to another bean, or put the annotation on the caller.");
            }
        }
    }

    private boolean isReachedFromOutside(Method method, Class<?> type, List<Class<?>> allClasses) {
        return AnnotationScanner.annotationsOn(method).stream()
                        .anyMatch(annotation -> ENTRY_POINT
                                .matcher(annotation.getType().getName())
                                .matches())
                || allClasses.stream()
                        .anyMatch(other -> callsByClass
                                .computeIfAbsent(other, Calls::madeBy)
                                .onAnother(method, type));
    }
}
