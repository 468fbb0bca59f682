package dev.guard.spring.gate.internal;

import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.StringUtils;

/**
 * A transaction that Spring will put round a method.
 *
 * @param manager null where only a call will show it
 */
record DeclaredTransaction(
        TransactionAttribute settings, @Nullable TransactionManager manager) {

    /** It asks the interceptors, since some applications choose transactions by the method's name. */
    static Stream<DeclaredTransaction> on(Method method, Class<?> beanClass, ApplicationContext context) {
        return context.getBeanProvider(TransactionInterceptor.class).stream()
                .flatMap(interceptor -> Optional.ofNullable(interceptor.getTransactionAttributeSource())
                        .map(source -> source.getTransactionAttribute(method, beanClass))
                        .map(settings -> new DeclaredTransaction(settings, managerOf(settings, interceptor, context)))
                        .stream());
    }

    private static @Nullable TransactionManager managerOf(
            TransactionAttribute settings, TransactionInterceptor interceptor, ApplicationContext context) {
        String name = settings.getQualifier();
        if (name != null && StringUtils.hasText(name)) {
            return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
                    context.getAutowireCapableBeanFactory(), TransactionManager.class, name);
        }
        TransactionManager configured = interceptor.getTransactionManager();
        return configured != null
                ? configured
                : context.getBeanProvider(TransactionManager.class).getIfUnique();
    }
}
