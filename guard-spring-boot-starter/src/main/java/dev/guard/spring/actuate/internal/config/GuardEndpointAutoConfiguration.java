package dev.guard.spring.actuate.internal.config;

import dev.guard.spring.actuate.internal.reactive.WebFluxEndpoint;
import dev.guard.spring.actuate.internal.servlet.MvcEndpoint;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.OnSpringWeb;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** The {@code guard} actuator endpoint, once the application exposes it. */
@AutoConfiguration
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@Conditional(OnSpringWeb.class)
@EnableConfigurationProperties(GuardActuatorProperties.class)
public final class GuardEndpointAutoConfiguration {
    GuardEndpointAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class OnMvc {
        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnMissingBean(name = "guardEndpoint")
        MvcEndpoint guardEndpoint(ApplicationContext context, GuardActuatorProperties properties) {
            return new MvcEndpoint(context, properties.writeRole());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebFlux
    static final class OnWebFlux {
        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnMissingBean(name = "guardEndpoint")
        WebFluxEndpoint guardEndpoint(ApplicationContext context, GuardActuatorProperties properties) {
            return new WebFluxEndpoint(context, properties.writeRole());
        }
    }
}
