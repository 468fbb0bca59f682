package dev.guard.spring.internal;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.event.ApplicationFailedEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;

/** Runs every {@link SetupCheck}, and stops start-up with all the {@link SetupMistakes}. */
@AutoConfiguration
public final class SetupAutoConfiguration {
    static final String MISTAKES = "guardSetupMistakes";

    SetupAutoConfiguration() {}

    /** If start-up fails before the checks have run, what was found so far goes with that failure. */
    @Bean(MISTAKES)
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SetupMistakes guardSetupMistakes(ConfigurableApplicationContext context) {
        SetupMistakes mistakes = new SetupMistakes();
        context.addApplicationListener(event -> {
            if (event instanceof ApplicationFailedEvent failed && context.equals(failed.getApplicationContext())) {
                mistakes.judge().ifPresent(failed.getException()::addSuppressed);
            }
        });
        return mistakes;
    }

    @Bean
    static SmartInitializingSingleton guardSetupChecks(ConfigurableApplicationContext context, SetupMistakes mistakes) {
        return () -> {
            // By name, so that a check that cannot be created hides no other, and a parent context's do not run again.
            for (String check : context.getBeanNamesForType(SetupCheck.class, true, false)) {
                mistakes.check(() -> context.getBean(check, SetupCheck.class).run());
            }
            mistakes.judge().ifPresent(all -> {
                throw all;
            });
        };
    }
}
