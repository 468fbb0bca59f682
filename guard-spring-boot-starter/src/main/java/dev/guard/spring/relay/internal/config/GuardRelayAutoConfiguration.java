package dev.guard.spring.relay.internal.config;

import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.Gateways;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.relay.internal.ClientAdapter;
import dev.guard.spring.relay.internal.Relay;
import dev.guard.spring.relay.internal.feign.FeignRelay;
import dev.guard.spring.relay.internal.reactive.CallerHook;
import dev.guard.spring.relay.internal.reactive.RequestEndFilter;
import dev.guard.spring.relay.internal.reactive.WebClientAdapter;
import dev.guard.spring.relay.internal.rest.RestAdapter;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.config.GuardSessionAutoConfiguration;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Sends the user's token and a service token to the services in {@code guard.auth.relay-to}.
 *
 * @since 0.2.0
 */
@AutoConfiguration(after = GuardSessionAutoConfiguration.class)
@Conditional(GuardRelayAutoConfiguration.OnRelayTo.class)
@Import(BuilderCustomizers.class)
public final class GuardRelayAutoConfiguration {
    GuardRelayAutoConfiguration() {}

    @Bean(LazyRelay.TARGET)
    Relay guardRelay(
            GuardAuthProperties properties,
            ServiceTokens tokens,
            Environment environment,
            ConfigurableListableBeanFactory beans) {
        return new Relay(
                properties,
                tokens,
                environment.getProperty("spring.application.name", ""),
                Gateways.runsIn(beans),
                SetupMistakes.of(beans));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LazyRelay guardLazyRelay(BeanFactory beans) {
        return new LazyRelay(beans);
    }

    @Bean(RelayInstaller.BEAN)
    static RelayInstaller guardRelayInstaller(
            ConfigurableListableBeanFactory beans, ObjectProvider<ClientAdapter> adapters) {
        return new RelayInstaller(beans, adapters.stream().toList());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.client.RestClient")
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static final class Rest {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        RestAdapter guardRestRelay(LazyRelay relay) {
            return new RestAdapter(relay::get, CurrentRequest::get);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.reactive.function.client.WebClient")
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static final class Reactive {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        WebClientAdapter guardWebClientRelay(LazyRelay relay, ObjectProvider<CallerHook> hook) {
            hook.getIfAvailable(); // It must be in place before any bean of the application's subscribes to something.
            return new WebClientAdapter(relay::get, CurrentRequest::get);
        }

        @Bean(initMethod = "install", destroyMethod = "remove")
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        @ConditionalOnWebApplication
        CallerHook guardCallerHook() {
            return new CallerHook(CurrentRequest::get);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "feign.Capability")
    static final class Feign {
        @Bean
        FeignRelay guardFeignRelay(LazyRelay relay) {
            return new FeignRelay(relay::get);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebFlux
    static final class OnWebFlux {
        @Bean
        RequestEndFilter guardRequestEndFilter() {
            return new RequestEndFilter();
        }
    }

    static final class OnRelayTo implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Binder.get(context.getEnvironment())
                    .bind("guard.auth.relay-to", Bindable.listOf(String.class))
                    .orElseGet(List::of)
                    .stream()
                    .anyMatch(entry -> !entry.isBlank());
        }
    }
}
