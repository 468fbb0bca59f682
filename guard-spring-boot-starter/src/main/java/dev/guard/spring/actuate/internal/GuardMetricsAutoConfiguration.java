package dev.guard.spring.actuate.internal;

import dev.guard.internal.support.Observer;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;

/** The meters under {@code guard.}, where the application has a {@code MeterRegistry}. */
@AutoConfiguration
@ConditionalOnClass(MeterRegistry.class)
public final class GuardMetricsAutoConfiguration {
    GuardMetricsAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Observer guardMeters(ObjectProvider<MeterRegistry> registries) {
        MeterRegistry registry = registries.getIfUnique();
        return registry == null ? Observer.NONE : new Meters(registry);
    }
}
