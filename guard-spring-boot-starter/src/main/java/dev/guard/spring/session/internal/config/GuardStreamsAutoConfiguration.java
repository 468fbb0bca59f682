package dev.guard.spring.session.internal.config;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.SessionEngine;
import dev.guard.spring.session.internal.streams.SessionStreams;
import dev.guard.spring.session.internal.streams.StreamProperties;
import dev.guard.spring.session.internal.streams.reactive.ReactiveStreamsConfiguration;
import dev.guard.spring.session.internal.streams.servlet.ServletStreamsConfiguration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;

/** Ends each stream and WebSocket with the session that opened it. */
@AutoConfiguration(after = GuardSessionAutoConfiguration.class)
@EnableConfigurationProperties(StreamProperties.class)
@ConditionalOnBean(AuthSettings.class)
@ConditionalOnWebApplication
@Import({ServletStreamsConfiguration.class, ReactiveStreamsConfiguration.class})
public final class GuardStreamsAutoConfiguration {
    GuardStreamsAutoConfiguration() {}

    /** The servlet container asks for its filters early, so the sessions are looked up later. */
    @Bean
    SessionStreams guardSessionStreams(
            ObjectProvider<SessionEngine> engine, StreamProperties properties, SetupMistakes mistakes) {
        if (properties.heartbeat().isNegative()) {
            mistakes.add(
                    "guard.auth.streams.heartbeat is negative.", "Give a time such as 10s, or 0 for no heartbeat.");
        }
        return new SessionStreams(
                SingletonSupplier.of(() -> engine.getObject().sessions())::obtain, properties.heartbeat());
    }
}
