package dev.guard.spring.ratelimit.internal.servlet;

import dev.guard.spring.ratelimit.internal.DuplicateRules;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** Lets {@code @RejectDuplicates} see what a client sends to Spring MVC. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
public final class ServletDuplicatesConfiguration {

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static DuplicateBodyAdvice guardDuplicateBodyAdvice() {
        return new DuplicateBodyAdvice();
    }

    @Bean
    DuplicateRequests guardDuplicateRequests(DuplicateRules rules, DuplicateBodyAdvice binding) {
        return new DuplicateRequests(rules, binding);
    }
}
