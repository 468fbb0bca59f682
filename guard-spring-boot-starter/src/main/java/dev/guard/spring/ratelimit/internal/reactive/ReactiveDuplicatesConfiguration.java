package dev.guard.spring.ratelimit.internal.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.ratelimit.internal.DuplicateRules;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** Lets {@code @RejectDuplicates} see what a client sends to WebFlux. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebFlux
public final class ReactiveDuplicatesConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static FormParameters guardFormParameters() {
        return new FormParameters();
    }

    @Bean
    DuplicateExchanges guardDuplicateExchanges(DuplicateRules rules, FormParameters forms) {
        return new DuplicateExchanges(rules, forms);
    }
}
