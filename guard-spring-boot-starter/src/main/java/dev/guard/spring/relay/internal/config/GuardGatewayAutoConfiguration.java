package dev.guard.spring.relay.internal.config;

import dev.guard.spring.internal.Gateways;
import dev.guard.spring.relay.internal.reactive.ReactiveGatewayFilter;
import dev.guard.spring.relay.internal.servlet.ServletGatewayFilter;
import java.util.Objects;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Drops the {@code Guard-Service} header from each request to a Spring Cloud Gateway, even one whose login is off. It
 * comes last, when the gateway's beans are known.
 *
 * @since 0.2.0
 */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
public final class GuardGatewayAutoConfiguration {
    GuardGatewayAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @Conditional(OnGateway.class)
    static final class OnWebFlux {
        @Bean
        ReactiveGatewayFilter guardGatewayFilter(Environment environment) {
            return new ReactiveGatewayFilter(environment.getProperty("spring.webflux.base-path", ""));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @Conditional(OnGateway.class)
    static final class OnServlets {
        @Bean
        ServletGatewayFilter guardGatewayFilter() {
            return new ServletGatewayFilter();
        }
    }

    static final class OnGateway implements ConfigurationCondition {
        @Override
        public ConfigurationPhase getConfigurationPhase() {
            return ConfigurationPhase.REGISTER_BEAN;
        }

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Gateways.runsIn(Objects.requireNonNull(context.getBeanFactory()));
        }
    }
}
