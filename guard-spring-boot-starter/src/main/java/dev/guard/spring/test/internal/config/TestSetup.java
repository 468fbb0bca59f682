package dev.guard.spring.test.internal.config;

import dev.guard.spring.test.AutoConfigureGuard;
import dev.guard.spring.test.internal.TestPermissions;
import dev.guard.spring.test.internal.reactive.ReactiveTestUserBeans;
import dev.guard.spring.test.internal.servlet.TestUserBeans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.web.WebMergedContextConfiguration;
import org.springframework.util.ClassUtils;

/**
 * The only way into this package's beans. None is a component or an auto-configuration, and only the TestContext
 * framework calls this, so no property or scan can turn them on in production.
 */
final class TestSetup implements ContextCustomizerFactory {
    private static final List<String> SLICES = List.of(
            "org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest",
            "org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest",
            "org.springframework.boot.test.autoconfigure.web.reactive.WebFluxTest",
            "org.springframework.boot.webflux.test.autoconfigure.WebFluxTest");

    @Override
    public ContextCustomizer createContextCustomizer(Class<?> test, List<ContextConfigurationAttributes> attributes) {
        MergedAnnotations annotations = MergedAnnotations.search(SearchStrategy.TYPE_HIERARCHY)
                .withEnclosingClasses(TestContextAnnotationUtils::searchEnclosingClass)
                .from(test);
        boolean slice = SLICES.stream().anyMatch(annotations::isPresent);
        return new Customizer(slice, slice || annotations.isPresent(AutoConfigureGuard.class));
    }

    /** A record, because tests share a context only if their customizers are equal. */
    private record Customizer(boolean slice, boolean memory) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            if (configuration instanceof WebMergedContextConfiguration
                    && ClassUtils.isPresent(
                            "org.springframework.web.servlet.DispatcherServlet", context.getClassLoader())) {
                register(context, TestUserBeans.class);
            }
            if (ClassUtils.isPresent("org.springframework.web.reactive.DispatcherHandler", context.getClassLoader())) {
                register(context, ReactiveTestUserBeans.class);
            }
            register(context, TestPermissions.class);
            register(context, TestFlushes.class);
            if (slice) {
                register(context, SliceImports.class);
            }
            if (memory) {
                register(context, TestStoreBeans.class);
                overrideProperties(context.getEnvironment());
            }
        }

        private static void register(ConfigurableApplicationContext context, Class<?> beans) {
            ((BeanDefinitionRegistry) context.getBeanFactory())
                    .registerBeanDefinition(beans.getName(), new RootBeanDefinition(beans));
        }

        private void overrideProperties(ConfigurableEnvironment environment) {
            Map<String, Object> properties = new HashMap<>(Map.of("guard.store", "memory"));
            if (slice) {
                // The annotation that a configured limit overrides may be on a bean outside the slice.
                properties.put("guard.rate-limit.ignore-unmatched-names", true);
                // A slice runs no migrations.
                properties.put("guard.jdbc.initialize-schema", "embedded");
            }
            if (lacksItsSecret(Binder.get(environment))) {
                properties.put("guard.auth.secret", UUID.randomUUID() + "-" + UUID.randomUUID());
            }
            environment.getPropertySources().addFirst(new MapPropertySource("guardTest", properties));
        }

        private static boolean lacksItsSecret(Binder binder) {
            String secret = binder.bind("guard.auth.secret", String.class).orElseGet(() -> "");
            return binder.bind("guard.auth", Bindable.mapOf(String.class, String.class))
                            .isBound()
                    && (secret.isBlank() || secret.contains("${"));
        }
    }
}
