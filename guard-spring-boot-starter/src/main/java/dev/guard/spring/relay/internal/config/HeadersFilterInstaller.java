package dev.guard.spring.relay.internal.config;

import dev.guard.spring.internal.request.RequestView.Addresses;
import dev.guard.spring.relay.internal.ClientHeaders;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Makes {@link ClientHeaders} one of the gateway's filters of outgoing headers. The bean is a proxy, because the gateway is
 * no dependency. It has no order and no definition, so it runs after all others: the gateway's own filters drop each
 * address that is not a proxy's.
 */
final class HeadersFilterInstaller implements BeanFactoryPostProcessor {
    private final String filterType;
    private final Function<Object, Addresses> addressesOf;

    /**
     * @param filterType an interface with one abstract method, which takes the headers and the request
     * @param addressesOf reads that request
     */
    HeadersFilterInstaller(String filterType, Function<Object, Addresses> addressesOf) {
        this.filterType = filterType;
        this.addressesOf = addressesOf;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        ClassLoader loader = beans.getBeanClassLoader();
        if (!ClassUtils.isPresent(filterType, loader)) {
            return; // A gateway made of controllers has no such filters.
        }
        Supplier<ClientHeaders> client = SingletonSupplier.of(() -> beans.getBean(ClientHeaders.class));
        InvocationHandler filter = (proxy, method, arguments) -> switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> ClientHeaders.class.getName();
            default ->
                method.isDefault()
                        ? InvocationHandler.invokeDefault(proxy, method, arguments)
                        : client.get().addTo((HttpHeaders) arguments[0], addressesOf.apply(arguments[1]));
        };
        Class<?>[] types = {ClassUtils.resolveClassName(filterType, loader)};
        beans.registerSingleton("guardClientHeadersFilter", Proxy.newProxyInstance(loader, types, filter));
    }
}
