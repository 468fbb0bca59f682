package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.SessionEngine;
import dev.guard.spring.session.internal.WebAccounts;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;

/** The login check. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebFlux
@ConditionalOnBean(AuthSettings.class)
public final class ReactiveLoginCheckConfiguration {

    @Bean
    @ConditionalOnMissingBean
    ReactiveSessions guardReactiveSessions(SessionEngine engine, WebAccounts accounts) {
        return new RequestSessions(engine.sessions().async(), new CookieWriter(accounts));
    }

    @Bean(LoginRules.CHECK_BEAN)
    @ConditionalOnMissingBean(name = LoginRules.CHECK_BEAN)
    LoginCheck guardLoginInterceptor(
            LoginRules rules,
            WebAccounts accounts,
            Permissions permissions,
            SessionEngine engine,
            AccessRefusals refusals,
            Dispatchers dispatchers) {
        return new LoginCheck(rules, accounts, permissions, engine.sessions().async(), refusals, dispatchers);
    }

    @Bean
    static GuardUserResolver guardUserResolver(ObjectProvider<AccessRefusals> refusals) {
        return new GuardUserResolver(refusals::getObject);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanPostProcessor guardUserParameters(ObjectProvider<GuardUserResolver> resolver) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof RequestMappingHandlerAdapter adapter) {
                    resolver.getObject().install(adapter);
                }
                return bean;
            }
        };
    }
}
