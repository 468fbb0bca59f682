package dev.guard.spring.relay.internal.config;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionBuilder;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/**
 * Registers a customizer for each of Boot's client builders. Boot 4 moved their interfaces to other packages and jars,
 * so they are found by name, and a proxy implements their one method.
 */
final class BuilderCustomizers implements ImportBeanDefinitionRegistrar {
    private static final List<String> INTERFACES = List.of(
            "org.springframework.boot.web.client.RestClientCustomizer",
            "org.springframework.boot.web.client.RestTemplateCustomizer",
            "org.springframework.boot.web.reactive.function.client.WebClientCustomizer",
            "org.springframework.boot.restclient.RestClientCustomizer",
            "org.springframework.boot.restclient.RestTemplateCustomizer",
            "org.springframework.boot.webclient.WebClientCustomizer");

    private final ClassLoader loader;

    BuilderCustomizers(ClassLoader loader) {
        this.loader = loader;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        for (String name : INTERFACES) {
            if (ClassUtils.isPresent(name, loader) && ClassUtils.isPresent(clientOf(name), loader)) {
                Class<?> type = ClassUtils.resolveClassName(name, loader);
                AbstractBeanDefinition definition = BeanDefinitionBuilder.rootBeanDefinition(Customizer.class)
                        .addConstructorArgValue(type)
                        .addConstructorArgReference(RelayInstaller.BEAN)
                        .getBeanDefinition();
                definition.setAttribute(FactoryBean.OBJECT_TYPE_ATTRIBUTE, type);
                registry.registerBeanDefinition("guard" + type.getSimpleName(), definition);
            }
        }
    }

    /** Boot 3 has each interface whether or not the client that it customizes is there. */
    private static String clientOf(String customizer) {
        return customizer.endsWith("WebClientCustomizer")
                ? "org.springframework.web.reactive.function.client.WebClient"
                : "org.springframework.web.client.RestClient";
    }

    record Customizer(Class<?> type, RelayInstaller installer) implements FactoryBean<Object> {
        @Override
        public Class<?> getObjectType() {
            return type;
        }

        @Override
        public Object getObject() {
            InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
                case "equals" -> proxy == arguments[0];
                case "hashCode" -> System.identityHashCode(proxy);
                case "toString" -> "Guard's " + type.getSimpleName();
                default -> {
                    installer.customize(arguments[0]);
                    yield null;
                }
            };
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
        }
    }
}
