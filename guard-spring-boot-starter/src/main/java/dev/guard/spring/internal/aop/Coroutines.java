package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.SetupMistakes;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Lets a Kotlin suspend function keep a thread-local value on every thread that it runs on. It calls the public API of
 * kotlinx.coroutines by reflection, because Guard is not compiled against Kotlin.
 */
public final class Coroutines {

    private static final boolean SUPPORTED_BY_SPRING =
            ClassUtils.isPresent("kotlinx.coroutines.reactor.MonoKt", AopUtils.class.getClassLoader());

    private Coroutines() {}

    /** Whether an advice sees a suspend function as a {@code Mono}. */
    public static boolean areSupportedBySpring() {
        return SUPPORTED_BY_SPRING;
    }

    /** Warns if a method is a suspend function whose end Spring cannot show to an advice, for want of a library. */
    public static void warnIfItsEndIsHidden(Method method, String annotation, SetupMistakes mistakes) {
        warnIfItsEndIsHidden(method, annotation, "gives no token back", mistakes);
    }

    /** As above, with what the annotation then does. */
    public static void warnIfItsEndIsHidden(Method method, String annotation, String result, SetupMistakes mistakes) {
        if (!SUPPORTED_BY_SPRING && KotlinDetector.isSuspendingFunction(method)) {
            mistakes.add(
                    annotation + " on " + method.getDeclaringClass().getSimpleName() + "." + method.getName()
                            + " cannot see how this suspend function ends, so it " + result
                            + " once the function has suspended.",
                    "Add the dependency org.jetbrains.kotlinx:kotlinx-coroutines-reactor.");
        }
    }

    /** Does nothing unless the call is of a suspend function. Spring starts that in the context of its last argument. */
    public static <T> void carry(ProxyMethodInvocation call, ThreadLocal<T> variable, T value) {
        if (SUPPORTED_BY_SPRING && KotlinDetector.isSuspendingFunction(call.getMethod())) {
            Object[] args = call.getArguments().clone();
            args[args.length - 1] = Kotlin.withThreadLocal(args[args.length - 1], variable, value);
            call.setArguments(args);
        }
    }

    /** Loaded only where Kotlin is present. */
    private static final class Kotlin {

        private static final Class<?> CONTINUATION = type("kotlin.coroutines.Continuation");
        private static final Class<?> CONTEXT = type("kotlin.coroutines.CoroutineContext");
        private static final Method GET_CONTEXT = ClassUtils.getMethod(CONTINUATION, "getContext");
        private static final Method PLUS = ClassUtils.getMethod(CONTEXT, "plus", CONTEXT);
        private static final Method AS_ELEMENT = ClassUtils.getMethod(
                type("kotlinx.coroutines.ThreadContextElementKt"), "asContextElement", ThreadLocal.class, Object.class);

        private static Class<?> type(String name) {
            return ClassUtils.resolveClassName(name, AopUtils.class.getClassLoader());
        }

        static <T> Object withThreadLocal(Object continuation, ThreadLocal<T> variable, T value) {
            Object context = ReflectionUtils.invokeMethod(
                    PLUS,
                    ReflectionUtils.invokeMethod(GET_CONTEXT, continuation),
                    ReflectionUtils.invokeMethod(AS_ELEMENT, null, variable, value));
            InvocationHandler handler =
                    (proxy, method, args) -> method.equals(GET_CONTEXT) ? context : method.invoke(continuation, args);
            return Proxy.newProxyInstance(CONTINUATION.getClassLoader(), new Class<?>[] {CONTINUATION}, handler);
        }
    }
}
