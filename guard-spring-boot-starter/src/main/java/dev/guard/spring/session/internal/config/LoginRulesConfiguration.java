package dev.guard.spring.session.internal.config;

import dev.guard.internal.support.Observer;
import dev.guard.session.PermissionSource;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.WebAccounts;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** The rules of the login check, which both web stacks share. */
@Configuration(proxyBeanMethods = false)
@Conditional(OnSpringWeb.class)
@ConditionalOnBean(Sessions.class)
final class LoginRulesConfiguration {

    @Bean
    WebAccounts guardWebAccounts(GuardAuthProperties properties, Environment environment) {
        return new WebAccounts(properties, environment);
    }

    @Bean
    LoginRules guardLoginRules(WebAccounts accounts) {
        return new LoginRules(accounts);
    }

    @Bean
    Permissions guardPermissions(ObjectProvider<PermissionSource> source, ObjectProvider<Permissions.Stated> stated) {
        return new Permissions(source, stated);
    }

    @Bean
    SetupCheck guardAccountCheck(ConfigurableListableBeanFactory beans, WebAccounts accounts, Permissions permissions) {
        return new AccountStartupCheck(beans, accounts, permissions);
    }

    @Bean
    AccessRefusals guardAccessRefusals(ObjectProvider<Observer> observers) {
        return new AccessRefusals(SingletonSupplier.of(() -> observers.getIfAvailable(() -> Observer.NONE))::obtain);
    }
}
