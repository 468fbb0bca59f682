package dev.guard.spring.session.internal.config;

import dev.guard.session.AsyncSessions;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.reactive.CookieWriter;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The views of the {@link Sessions} bean that do not block, whether that bean is Guard's or the application's. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBean(AuthSettings.class)
final class SessionViewsConfiguration {

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    AsyncSessions guardAsyncSessions(Sessions sessions) {
        return AsyncSessions.of(sessions);
    }

    @Bean
    @ConditionalOnWebFlux
    ReactiveSessions guardReactiveSessions(AsyncSessions sessions, CookieWriter cookie) {
        return new ReactiveSessions(sessions, cookie);
    }
}
