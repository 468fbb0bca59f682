package dev.guard.spring.session.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.ServiceCheck;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Service tokens, and the rule of {@code @RequireService} that both web stacks share. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(AuthSettings.class)
final class ServicesConfiguration {
    @Bean
    ServiceTokens guardServiceTokens(AuthSettings settings, Backend backend) {
        return new ServiceTokens(settings.tokens(), backend.clock());
    }

    @Bean
    @ConditionalOnBean(LoginRules.class)
    ServiceCheck guardServiceCheck(LoginRules rules, AccessRefusals refusals, ServiceTokens tokens) {
        return new ServiceCheck(rules, tokens, refusals);
    }
}
