package dev.guard.spring.ratelimit.internal.config;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.Rules;
import dev.guard.spring.ratelimit.internal.servlet.PathLimits;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;

/** The path limits that read {@code user}. */
@AutoConfiguration(after = GuardRateLimitAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
@ConditionalOnBean(Enforcer.class)
public final class GuardUserLimitAutoConfiguration {
    GuardUserLimitAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(name = "guardUserPathLimits")
    PathLimits guardUserPathLimits(Rules rules, Enforcer enforcer) {
        return new PathLimits(CheckOrder.USER_PATH_LIMITS, rules, enforcer);
    }
}
