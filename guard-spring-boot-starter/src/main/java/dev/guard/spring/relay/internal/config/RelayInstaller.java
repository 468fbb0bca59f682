package dev.guard.spring.relay.internal.config;

import dev.guard.spring.internal.Gateways;
import dev.guard.spring.relay.internal.ClientAdapter;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Adds the relay to Spring's clients. Besides what Boot's builders make, it covers a {@code RestTemplate} or a builder
 * that the application declares as a bean, since that is how {@code @LoadBalanced} is used.
 */
final class RelayInstaller implements BeanPostProcessor {
    static final String BEAN = "guardRelayInstaller";

    private final ConfigurableListableBeanFactory beans;
    private final List<ClientAdapter> adapters;

    RelayInstaller(ConfigurableListableBeanFactory beans, List<ClientAdapter> adapters) {
        this.beans = beans;
        this.adapters = adapters;
    }

    /** The MVC gateway's own client is left alone: it needs no relay, and with one it would buffer every upload. */
    void customize(Object client) {
        if (!Gateways.isBuildingItsClient(beans)) {
            adapters.forEach(adapter -> adapter.addTo(client));
        }
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (beans.containsBeanDefinition(name) && beans.getBeanDefinition(name).isPrototype()) {
            customize(bean);
        } else {
            adapters.forEach(adapter -> adapter.addTo(bean));
        }
        return bean;
    }
}
