package dev.guard.spring.session.internal.config;

import dev.guard.session.Sessions;
import dev.guard.spring.internal.servlet.RequestChecksConfiguration;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.reactive.ReactiveLoginCheckConfiguration;
import dev.guard.spring.session.internal.reactive.ReactiveServiceCheck;
import dev.guard.spring.session.internal.servlet.LoginCheckConfiguration;
import dev.guard.spring.session.internal.servlet.ServletServiceCheck;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** {@link Sessions} and the login check, which setting {@code guard.auth.secret} turns on. */
@AutoConfiguration(after = GuardStoreAutoConfiguration.class)
@EnableConfigurationProperties(GuardAuthProperties.class)
@Import({
    SessionsConfiguration.class,
    SessionViewsConfiguration.class,
    LoginRulesConfiguration.class,
    LoginCheckConfiguration.class,
    ReactiveLoginCheckConfiguration.class,
    ServicesConfiguration.class,
    ServletServiceCheck.class,
    ReactiveServiceCheck.class,
    LoginStartupCheck.class,
    RequestChecksConfiguration.class
})
public final class GuardSessionAutoConfiguration {
    GuardSessionAutoConfiguration() {}
}
