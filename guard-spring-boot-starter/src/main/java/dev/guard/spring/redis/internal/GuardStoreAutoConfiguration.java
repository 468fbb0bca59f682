package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.spring.internal.DurationUnits;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.redis.GuardRedis;
import dev.guard.spring.redis.internal.GuardStoreProperties.Store;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** The store that the features share. Its beans are lazy, so that an application that uses no feature needs no Redis. */
@AutoConfiguration
@EnableConfigurationProperties(GuardStoreProperties.class)
public final class GuardStoreAutoConfiguration {
    GuardStoreAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Backend guardBackend(
            GuardStoreProperties properties, ObjectProvider<Observer> observers, ObjectProvider<RedisLink> link) {
        Observer observer = observers.getIfAvailable(() -> Observer.NONE);
        if (properties.getStore() == Store.MEMORY) {
            return Backend.memory(Clock.systemUTC(), observer);
        }
        String keyPrefix = properties.getRedis().getKeyPrefix();
        return Backend.redis(link.getObject().runner(), keyPrefix, Clock.systemUTC(), observer);
    }

    @Bean
    @Lazy
    RedisLink guardRedisLink(
            GuardStoreProperties properties,
            ObjectProvider<Observer> observers,
            @GuardRedis ObjectProvider<RedisConnectionFactory> marked,
            ObjectProvider<RedisConnectionFactory> all,
            Environment environment,
            SetupMistakes mistakes) {
        String keyPrefix = properties.getRedis().getKeyPrefix();
        if (keyPrefix.contains("{") || keyPrefix.contains("}")) {
            throw new SetupException(
                    "guard.redis.key-prefix '" + keyPrefix + "' has a brace, which Redis Cluster reads as a slot.",
                    "Remove the braces.");
        }
        DurationUnits.require(environment, "guard.redis.timeout");
        Duration timeout = properties.getRedis().getTimeout();
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofMinutes(1)) > 0) {
            throw new SetupException(
                    "guard.redis.timeout is " + timeout + ".", "Set it between 1ms and 1m, such as 500ms.");
        }
        RedisConnectionFactory factory = Optional.ofNullable(marked.getIfAvailable())
                .or(() -> Optional.ofNullable(all.getIfUnique()))
                .orElseThrow(() -> noFactory(all.stream().count()));
        Observer observer = observers.getIfAvailable(() -> Observer.NONE);
        return reported(
                new RedisLink(factory, keyPrefix, timeout, properties.getRedis().getSharded(), observer), mistakes);
    }

    private static RedisLink reported(RedisLink link, SetupMistakes mistakes) {
        try {
            link.runner().setupProblems().forEach(found -> mistakes.add(found.problem(), found.action()));
            return link;
        } catch (SetupException strict) {
            link.close();
            throw strict;
        }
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
