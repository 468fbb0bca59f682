package dev.guard.spring.session.internal.config;

import dev.guard.session.AsyncSessions;
import dev.guard.session.Sessions;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.session.internal.AuthSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Says what to add when a bean injects {@link Sessions} and the login is off. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class MissingSessionsAnalyzer extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> {
    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, NoSuchBeanDefinitionException cause) {
        if (!isSessions(cause.getBeanType()) || cause.getNumberOfBeansFound() > 0) {
            return null;
        }
        return new FailureAnalysis(
                "A bean needs Sessions, but the login is off because guard.auth.secret is not set.",
                AuthSettings.HOW_TO_MAKE_A_SECRET,
                cause);
    }

    private static boolean isSessions(@Nullable Class<?> type) {
        return type == Sessions.class || type == AsyncSessions.class || type == ReactiveSessions.class;
    }
}
