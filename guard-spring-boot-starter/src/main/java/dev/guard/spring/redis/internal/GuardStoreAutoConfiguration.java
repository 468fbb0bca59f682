package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.redis.GuardRedis;
import dev.guard.spring.redis.internal.GuardStoreProperties.Redis;
import dev.guard.spring.redis.internal.GuardStoreProperties.Store;
import java.time.Clock;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The store that the features share. Its beans are lazy, so that an application that uses no feature needs no Redis. */
@AutoConfiguration
@EnableConfigurationProperties(GuardStoreProperties.class)
public final class GuardStoreAutoConfiguration {
    GuardStoreAutoConfiguration() {}

    /** After a mistake, memory stands in for Redis, so that start-up goes on to find the other mistakes before it stops. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Backend guardBackend(
            GuardStoreProperties properties,
            ObjectProvider<Observer> observers,
            ObjectProvider<RedisLink> links,
            SetupMistakes mistakes) {
        Observer observer = observers.getIfAvailable(() -> Observer.NONE);
        RedisLink link = properties.store() == Store.MEMORY
                ? null
                : mistakes.attempt(links::getObject).orElse(null);
        if (link == null) {
            return Backend.memory(Clock.systemUTC(), observer);
        }
        link.runner().setupProblems().forEach(found -> mistakes.add(found.problem(), found.action()));
        Backend backend = Backend.redis(link, properties.redis().keyPrefix(), Clock.systemUTC(), observer);
        if (!properties.redis().allowEviction()) {
            backend.onMustKeep(new EvictionCheck(link.evictionPolicy(), mistakes)::mustKeep);
        }
        return backend;
    }

    @Bean
    @Lazy
    RedisLink guardRedisLink(
            GuardStoreProperties properties,
            ObjectProvider<Observer> observers,
            @GuardRedis ObjectProvider<RedisConnectionFactory> marked,
            ObjectProvider<RedisConnectionFactory> all,
            RedisLifecycle lifecycle,
            SetupMistakes mistakes) {
        Redis settings = properties.redis().checked(mistakes);
        RedisConnectionFactory factory = Optional.ofNullable(marked.getIfAvailable())
                .or(() -> Optional.ofNullable(all.getIfUnique()))
                .orElseThrow(() -> noFactory(all.stream().count()));
        Observer observer = observers.getIfAvailable(() -> Observer.NONE);
        RedisLink link = new RedisLink(factory, settings.keyPrefix(), settings.timeout(), settings.sharded(), observer);
        lifecycle.manage(link);
        return link;
    }

    @Bean
    RedisLifecycle guardRedisLifecycle(ApplicationContext context) {
        return new RedisLifecycle(context);
    }

    private static SetupException noFactory(long candidates) {
        return candidates == 0
                ? new SetupException(
                        "Guard keeps its state in Redis, but there is no RedisConnectionFactory bean.",
                        "Let Boot's Redis auto-configuration run and set spring.data.redis.host,"
                                + " or set guard.store=memory for a single node.")
                : new SetupException(
                        "There are " + candidates + " RedisConnectionFactory beans, and Guard cannot choose.",
                        "Put @GuardRedis on the one that Guard should use.");
    }
}
