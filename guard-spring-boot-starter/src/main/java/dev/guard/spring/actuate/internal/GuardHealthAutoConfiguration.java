package dev.guard.spring.actuate.internal;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The {@code guard} health indicator, where the application has the actuator. */
@AutoConfiguration
@Conditional(GuardHealthAutoConfiguration.Enabled.class)
@Import({Boot3Health.class, Boot4Health.class})
public final class GuardHealthAutoConfiguration {
    GuardHealthAutoConfiguration() {}

    /** Boot's own condition for this has a different name in each generation. */
    static final class Enabled implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            Environment environment = context.getEnvironment();
            boolean byDefault = environment.getProperty("management.health.defaults.enabled", Boolean.class, true);
            return environment.getProperty("management.health.guard.enabled", Boolean.class, byDefault);
        }
    }
}
