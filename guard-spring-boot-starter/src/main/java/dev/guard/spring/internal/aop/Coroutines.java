package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.SetupException;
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

    /**
     * For an annotation that must know how a call ends.
     *
     * @throws SetupException if the method is a suspend function whose end Spring cannot show, for want of a library
     */
    public static void requireVisibleEnd(Method method, String where) {
        if (!SUPPORTED_BY_SPRING && KotlinDetector.isSuspendingFunction(method)) {
            throw new SetupException(
                    where + " cannot see how this suspend function ends.",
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
