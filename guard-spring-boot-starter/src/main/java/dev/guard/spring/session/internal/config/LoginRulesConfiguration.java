package dev.guard.spring.session.internal.config;

import dev.guard.internal.support.Observer;
import dev.guard.session.PermissionSource;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.routes.Mapping;
import dev.guard.spring.internal.routes.RouteTable;
import dev.guard.spring.internal.routes.Routes;
import dev.guard.spring.session.internal.AccessReader;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.ActuatorRoutes;
import dev.guard.spring.session.internal.AuthRule;
import dev.guard.spring.session.internal.AuthRulesCheck;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.LoginPathsCheck;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.LoginStartupCheck;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.ServiceCheck;
import dev.guard.spring.session.internal.WebAccounts;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.function.SingletonSupplier;

/** The rules of the login check and of {@code @RequireService}, which both web stacks share. */
@Configuration(proxyBeanMethods = false)
@Conditional(OnSpringWeb.class)
@ConditionalOnBean(AuthSettings.class)
final class LoginRulesConfiguration {

    @Bean
    WebAccounts guardWebAccounts(AuthSettings settings) {
        return settings.webAccounts();
    }

    @Bean
    LoginRules guardLoginRules(
            WebAccounts accounts, GuardAuthProperties properties, ApplicationContext context, SetupMistakes mistakes) {
        return new LoginRules(
                accounts,
                AuthRule.all(properties, accounts, mistakes),
                new AccessReader(context.getEnvironment()),
                new ActuatorRoutes(context));
    }

    @Bean
    ServiceCheck guardServiceCheck(LoginRules rules, AccessRefusals refusals, ServiceTokens tokens) {
        return new ServiceCheck(rules, tokens, refusals);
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
            // A slice leaves most routes and all services out, and its tests state their users' permissions.
            boolean slice = TestSlice.isIn(context);
            new LoginStartupCheck(context.getBeanFactory(), context.getEnvironment(), mistakes)
                    .checkAccounts(accounts.names(), slice || permissions.hasSource());
            if (!slice) {
                List<Mapping> servlets = context.getBean(Routes.class).otherServlets();
                RouteTable table = new RouteTable(context, servlets);
                new LoginPathsCheck(accounts, rules, table, mistakes).run();
                new AuthRulesCheck(rules, table, servlets, permissions.hasSource(), mistakes).run();
            }
        };
    }

    @Bean
    AccessRefusals guardAccessRefusals(ObjectProvider<Observer> observers) {
        return new AccessRefusals(SingletonSupplier.of(() -> observers.getIfAvailable(() -> Observer.NONE))::obtain);
    }
}
