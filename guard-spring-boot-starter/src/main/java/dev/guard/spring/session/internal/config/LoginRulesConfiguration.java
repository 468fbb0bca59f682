package dev.guard.spring.session.internal.config;

import dev.guard.internal.support.Observer;
import dev.guard.session.PermissionSource;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.routes.RouteTable;
import dev.guard.spring.session.internal.AccessReader;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.ConfiguredAccount;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.HealthProbes;
import dev.guard.spring.session.internal.LoginPathsCheck;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.LoginStartupCheck;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.WebAccounts;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** The rules of the login check, which both web stacks share. */
@Configuration(proxyBeanMethods = false)
@Conditional(OnSpringWeb.class)
@ConditionalOnBean(AuthSettings.class)
final class LoginRulesConfiguration {

    @Bean
    WebAccounts guardWebAccounts(GuardAuthProperties properties, Environment environment, SetupMistakes mistakes) {
        return new WebAccounts(properties, ConfiguredAccount.all(properties, environment, mistakes), mistakes);
    }

    @Bean
    LoginRules guardLoginRules(WebAccounts accounts, ApplicationContext context) {
        return new LoginRules(accounts, new AccessReader(context.getEnvironment()), new HealthProbes(context));
    }

    @Bean
    Permissions guardPermissions(ObjectProvider<PermissionSource> source, ObjectProvider<Permissions.Stated> stated) {
        return new Permissions(source, stated);
    }

    @Bean
    SetupCheck guardLoginRoutesCheck(
            ConfigurableApplicationContext context,
            WebAccounts accounts,
            LoginRules rules,
            Permissions permissions,
            SetupMistakes mistakes) {
        return () -> {
            // A slice leaves the application's services out, and its tests state their users' permissions.
            boolean slice = context.getBeanNamesForType(TestSlice.class).length > 0;
            new LoginStartupCheck(context.getBeanFactory(), context.getEnvironment(), mistakes)
                    .checkAccounts(accounts.names(), slice || permissions.hasSource());
            new LoginPathsCheck(accounts, rules, new RouteTable(context), mistakes).run(slice);
        };
    }

    @Bean
    AccessRefusals guardAccessRefusals(ObjectProvider<Observer> observers) {
        return new AccessRefusals(SingletonSupplier.of(() -> observers.getIfAvailable(() -> Observer.NONE))::obtain);
    }
}
