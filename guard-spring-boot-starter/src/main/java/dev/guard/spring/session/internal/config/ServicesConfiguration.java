package dev.guard.spring.session.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.session.Sessions;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.Gateways;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.session.internal.Access;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.ServiceCheck;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Controller;

/** Service tokens, and the rule of {@code @RequireService} that both web stacks share. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(Sessions.class)
final class ServicesConfiguration {
    private static final String TOKENS_BEAN = "guardServiceTokens";

    /** Lazy, because an application with its own {@code Sessions} needs no secret until it uses service tokens. */
    @Bean(TOKENS_BEAN)
    @Lazy
    ServiceTokens guardServiceTokens(GuardAuthProperties properties, ApplicationContext context, Backend backend) {
        JjwtVersion.check(context.getClassLoader());
        return new ServiceTokens(new AuthSettings(properties, context.getEnvironment()).tokens(), backend.clock());
    }

    @Bean
    @ConditionalOnBean(LoginRules.class)
    ServiceCheck guardServiceCheck(LoginRules rules, AccessRefusals refusals, BeanFactory beans) {
        return new ServiceCheck(rules, () -> beans.getBean(TOKENS_BEAN, ServiceTokens.class), refusals);
    }

    /** Where a controller has {@code @RequireService}, a bad secret stops start-up, and a gateway gets a warning. */
    @Bean
    static BeanFactoryPostProcessor guardServiceStartupCheck(Environment environment) {
        return beans -> {
            for (Class<?> type : AnnotationScanner.definedClasses(beans)) {
                if (!isForServices(type)) {
                    continue;
                }
                beans.getBeanDefinition(TOKENS_BEAN).setLazyInit(false);
                if (Gateways.runsIn(beans)) {
                    SetupMistakes.of(beans)
                            .add(
                                    "@RequireService in " + type.getName() + " refuses every caller: this application"
                                            + " is a gateway, and drops the Guard-Service header of each request.",
                                    "Move the route to a service behind the gateway.");
                }
            }
        };
    }

    private static boolean isForServices(Class<?> type) {
        return AnnotatedElementUtils.hasAnnotation(type, Controller.class)
                && (Access.on(type).needsService()
                        || AnnotationScanner.methodsOf(type).stream()
                                .anyMatch(method -> Access.on(method).needsService()));
    }
}
