package dev.guard.spring.testing;

import java.lang.reflect.Proxy;

/** Stands for an application's own implementation of one of Guard's interfaces: neither Guard's object nor a mock. */
public final class OwnBeans {
    private OwnBeans() {}

    /** Only the methods of {@code Object} work. */
    public static <T> T of(Class<T> type) {
        Object identity = new Object();
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.invoke(identity, arguments)));
    }
}
