package dev.guard.spring.test.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;

/** Takes the place of the configured store. */
final class TestStoreBeans {
    @Bean
    MemoryTestStore guardTestStore(ObjectProvider<Observer> observers) {
        return new MemoryTestStore(observers.getIfAvailable(() -> Observer.NONE));
    }

    @Bean
    Backend guardTestBackend(MemoryTestStore store) {
        return store.backend();
    }
}
