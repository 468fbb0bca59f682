package dev.guard.spring.test;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;

/** Takes the place of the configured store. */
final class TestStoreBeans {
    @Bean
    GuardTestStore guardTestStore(ObjectProvider<Observer> observers) {
        return new GuardTestStore(observers.getIfAvailable(() -> Observer.NONE));
    }

    @Bean
    Backend guardTestBackend(GuardTestStore store) {
        return store.backend();
    }
}
