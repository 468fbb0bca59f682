package dev.guard.spring.session.internal.config;

import dev.guard.session.AsyncSessions;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.OwnBeanCheck;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.servlet.RequestChecksConfiguration;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.LoginStartupCheck;
import dev.guard.spring.session.internal.SessionProperties;
import dev.guard.spring.session.internal.reactive.ReactiveLoginCheckConfiguration;
import dev.guard.spring.session.internal.reactive.ReactiveServiceCheck;
import dev.guard.spring.session.internal.reactive.WebFluxSetupCheck;
import dev.guard.spring.session.internal.servlet.LoginCheckConfiguration;
import dev.guard.spring.session.internal.servlet.ServletServiceCheck;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** {@link Sessions} and the login check, which setting {@code guard.auth.secret} turns on. */
@AutoConfiguration(after = GuardStoreAutoConfiguration.class)
@EnableConfigurationProperties({GuardAuthProperties.class, SessionProperties.class})
@Import({
    SessionsConfiguration.class,
    RealmCheck.class,
    LoginRulesConfiguration.class,
    LoginCheckConfiguration.class,
    ReactiveLoginCheckConfiguration.class,
    ServletServiceCheck.class,
    ReactiveServiceCheck.class,
    WebFluxSetupCheck.class,
    LoginReachCheck.class,
    RequestChecksConfiguration.class
})
public final class GuardSessionAutoConfiguration {
    GuardSessionAutoConfiguration() {}

    @Bean
    @Conditional(OnSpringWeb.class)
    static BeanFactoryPostProcessor guardLoginAnnotationsCheck(Environment environment) {
        return beans -> new LoginStartupCheck(beans, environment, SetupMistakes.of(beans)).checkAnnotations();
    }

    @Bean
    SetupCheck guardOwnSessionsCheck(ApplicationContext context) {
        return () -> {
            new OwnBeanCheck(context, Sessions.class, "guardSessions").run();
            new OwnBeanCheck(context, AsyncSessions.class, "guardAsyncSessions").run();
        };
    }
}
