package dev.guard.spring.actuate.internal;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** The health indicator, in Boot 4's types. */
@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
final class Boot4Health {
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
