package dev.guard.spring.ratelimit.internal.config;

import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.ratelimit.internal.LimitPathsCheck;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.ratelimit.internal.Rules;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Checks the limits' paths against the application's routes. */
@AutoConfiguration(after = GuardRateLimitAutoConfiguration.class)
@Conditional(OnSpringWeb.class)
@ConditionalOnBean(Rules.class)
public final class LimitPathsAutoConfiguration {
    LimitPathsAutoConfiguration() {}

    @Bean
    SetupCheck guardLimitPathsCheck(
            Rules rules, RateLimitProperties properties, ApplicationContext context, SetupMistakes mistakes) {
        boolean shared = properties.ignoreUnmatchedNames();
        return () -> LimitPathsCheck.run(rules, context, shared, mistakes);
    }
}
