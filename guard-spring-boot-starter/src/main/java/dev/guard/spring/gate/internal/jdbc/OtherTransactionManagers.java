package dev.guard.spring.gate.internal.jdbc;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Asks the libraries that run transactions without Spring whether this thread is in one. Neither has to be present. */
final class OtherTransactionManagers {
    private static final List<Method> DYNAMIC_DATASOURCE =
            xidGetters("com.baomidou.dynamic.datasource.tx.TransactionContext");
    private static final List<Method> SEATA =
            xidGetters("org.apache.seata.core.context.RootContext", "io.seata.core.context.RootContext");

    private OtherTransactionManagers() {}

    /** Under {@code @DSTransactional} the thread gets the same connection each time, and it ignores {@code commit()}. */
    static boolean inDynamicDatasourceTransaction() {
        return anyHasXid(DYNAMIC_DATASOURCE);
    }

    /** Seata lets a connection commit, but undoes all of that commit if the thread's global transaction fails. */
    static boolean inSeataTransaction() {
        return anyHasXid(SEATA);
    }

    private static boolean anyHasXid(List<Method> getters) {
        return !getters.isEmpty()
                && getters.stream().anyMatch(getter -> ReflectionUtils.invokeMethod(getter, null) != null);
    }

    private static List<Method> xidGetters(String... classNames) {
        ClassLoader loader = OtherTransactionManagers.class.getClassLoader();
        return Stream.of(classNames)
                .filter(name -> ClassUtils.isPresent(name, loader))
                .map(name -> ClassUtils.getMethod(ClassUtils.resolveClassName(name, loader), "getXID"))
                .toList();
    }
}
