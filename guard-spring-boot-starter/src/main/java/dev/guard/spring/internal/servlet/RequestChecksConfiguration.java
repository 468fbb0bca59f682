package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.routes.Routes;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Puts Guard's checks before every handler of Spring MVC. Each feature imports it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class RequestChecksConfiguration {
    static final String INTERCEPTOR = "guardRequestChecks";
    /** Every handler mapping finds such a bean. Actuator and some applications' own MVC set-up ignore a WebMvcConfigurer. */
    @Bean
    @ConditionalOnMissingBean(name = INTERCEPTOR)
    MappedInterceptor guardRequestChecks(ObjectProvider<RequestCheck> checks) {
        return new MappedInterceptor(null, new RequestChecks(checks.stream()));
    }

    @Bean
    Routes guardRoutes(ApplicationContext context) {
        return new MvcRoutes(context);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static LastBodyAdvice guardLastBodyAdvice() {
        return new LastBodyAdvice();
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static ResultSpy guardResultSpy() {
        return new ResultSpy();
    }
}
