package dev.guard.spring.test.internal.config;

import dev.guard.internal.redis.Backend;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Lets an application's tests empty Redis between them. In production, Guard would pause and bring the bans back. */
final class TestFlushes implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Backend backend) {
            backend.expectFlushes();
        }
        return bean;
    }
}
