package dev.guard.spring.session.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.session.AsyncSessions;
import dev.guard.session.SessionEvent;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.session.internal.AccountSettings;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.session.internal.SessionListener;
import dev.guard.session.internal.StoredSessions;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.CallNotes;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.SessionEngine;
import dev.guard.spring.session.internal.SessionProperties;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The {@link Sessions} bean, which needs no web class. */
@Configuration(proxyBeanMethods = false)
@Conditional(OnAuthProperty.class)
final class SessionsConfiguration {
    @Bean
    AuthSettings guardAuthSettings(
            GuardAuthProperties properties,
            SessionProperties defaults,
            ApplicationContext context,
            SetupMistakes mistakes) {
        JjwtVersion.check(context.getClassLoader());
        return new AuthSettings(properties, defaults, context.getEnvironment(), mistakes);
    }

    @Bean
    @Lazy(false) // A bad secret stops start-up, even under spring.main.lazy-initialization.
    @ConditionalOnMissingBean // A child context has its parent's Sessions, so it must check against those.
    SessionEngine guardSessionEngine(
            AuthSettings settings,
            ApplicationContext context,
            ObjectProvider<Backend> backend,
            ObjectProvider<SessionListener> listeners) {
        List<AccountSettings> accounts = settings.accounts();
        return new SessionEngine(StoredSessions.of(
                backend.getObject(),
                accounts,
                new Publisher(context, listeners.stream().toList())));
    }

    @Bean
    ServiceTokens guardServiceTokens(AuthSettings settings, Backend backend) {
        return new ServiceTokens(settings.tokens(), backend.clock());
    }

    @Bean
    @ConditionalOnMissingBean
    Sessions guardSessions(SessionEngine engine) {
        return engine.sessions();
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    AsyncSessions guardAsyncSessions(SessionEngine engine) {
        return engine.sessions().async();
    }

    /** Tells Guard's own listeners, and then the application's. */
    private record Publisher(ApplicationContext context, List<SessionListener> own) implements SessionListener {
        @Override
        public void changed(SessionEvent event) {
            own.forEach(listener -> listener.changed(event));
            context.publishEvent(event);
        }

        @Override
        public void loginBegan(CompletableFuture<?> login) {
            CallNotes.loginBegan(CurrentRequest.get(), login);
        }

        @Override
        public void issued(Tokens tokens) {
            own.forEach(listener -> listener.issued(tokens));
        }
    }
}
