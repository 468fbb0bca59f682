package dev.guard.spring.actuate.internal;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The health indicator, in Boot 3's types. */
@ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
final class Boot3Health {
    @Bean
    @ConditionalOnMissingBean(name = "guardHealthIndicator")
    HealthIndicator guardHealthIndicator(ConfigurableListableBeanFactory beans) {
        return () -> {
            StoreState state = StoreState.in(beans);
            return (state.up() ? Health.up() : Health.down())
                    .withDetails(state.details())
                    .build();
        };
    }
}
