package dev.guard.testing;

import dev.guard.internal.redis.ScriptRunner;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/** Lets a suite for a blocking interface run on the asynchronous one that has the same methods. */
public final class Blocking {

    private Blocking() {}

    /** An asynchronous method that throws, rather than fail its future, fails the test. */
    public static <T> T view(Class<T> blocking, Class<?> asynchronous, Object target) {
        return blocking.cast(Proxy.newProxyInstance(
                blocking.getClassLoader(), new Class<?>[] {blocking}, (proxy, method, args) -> {
                    try {
                        Object future = asynchronous
                                .getMethod(method.getName(), method.getParameterTypes())
                                .invoke(target, args);
                        if (future instanceof CompletableFuture<?> result) {
                            return ScriptRunner.await(result);
                        }
                        return asynchronous.isInstance(future) ? view(blocking, asynchronous, future) : future;
                    } catch (InvocationTargetException thrown) {
                        if (asynchronous
                                        .getMethod(method.getName(), method.getParameterTypes())
                                        .getReturnType()
                                != CompletableFuture.class) {
                            throw thrown.getCause();
                        }
                        throw new AssertionError(method.getName() + " threw", thrown.getCause());
                    }
                }));
    }
}
