package dev.guard.spring.internal.startup;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds an annotation of Guard's on a method whose calls do not pass the proxy that would apply it. */
final class ProxyCheck implements BeanFactoryPostProcessor, SetupCheck {
    private static final List<Class<? extends Annotation>> ANNOTATIONS =
            List.of(SeckillGate.class, RejectDuplicates.class, RateLimiter.class);

    private final ConfigurableListableBeanFactory beans;
    private final SetupMistakes mistakes;

    /** The beans that Spring itself made during start-up. A test's mock is not among them, and rightly has no proxy. */
    private final Set<String> made = ConcurrentHashMap.newKeySet();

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
        List<Class<?>> classes = AnnotationScanner.beanClasses(beans);
        SelfCalls selfCalls = new SelfCalls(classes);
        for (Class<?> type : classes) {
            for (Class<? extends Annotation> annotation : ANNOTATIONS) {
                String onClass = "@" + annotation.getSimpleName() + " on " + type.getName();
                // An annotation on a class covers many methods, and its author need not have meant each.
                if (AnnotationScanner.annotationsOn(type).isPresent(annotation)) {
                    checkInstances(type, onClass);
                }
                for (Method method : AnnotationScanner.methodsOf(type)) {
                    if (AnnotationScanner.annotationsOn(method).isPresent(annotation)) {
                        String place = onClass + "." + method.getName();
                        checkInstances(type, place);
                        checkOverridable(method, type, place);
                        checkCallers(selfCalls.thatSkip(annotation, method, type), type, place);
                    }
                }
            }
        }
    }

    private void checkInstances(Class<?> type, String place) {
        for (String name : made) {
            Object bean = beans.getSingleton(name);
            if (bean != null && bean.getClass() == type && !Proxy.isProxyClass(type)) {
                mistakes.add(
                        place + " does nothing, because the bean " + name + " has no proxy. It was created too early,"
                                + " or it is itself an aspect or an advice.",
                        "Have the BeanPostProcessor that depends on it ask for it through @Lazy or an ObjectProvider, or"
                                + " move the method to another bean.");
            }
        }
    }

    private void checkOverridable(Method method, Class<?> type, String place) {
        boolean packagePrivate =
                (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED | Modifier.PRIVATE)) == 0;
        if (packagePrivate && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
            mistakes.add(
                    place
                            + " does nothing, because a proxy cannot override a package-private method of another package.",
                    "Make the method protected or public.");
        }
    }

    private void checkCallers(Set<String> callers, Class<?> type, String place) {
        if (callers.contains(SelfCalls.LIFECYCLE)) {
            mistakes.add(
                    place + " does nothing, because Spring calls a lifecycle method without the proxy.",
                    "Move the work to a method of another bean, and call that.");
        } else if (!callers.isEmpty()) {
            String owner = type.getSimpleName() + ".";
            mistakes.add(
                    place + " is skipped when " + owner + String.join(" or " + owner, callers)
                            + " calls it, because a call within a bean does not pass the proxy.",
                    "Move the method to another bean, or put the annotation on the caller.");
        }
    }
}
