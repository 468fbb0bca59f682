package dev.guard.spring.actuate.internal;

import dev.guard.internal.redis.Backend;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * What the health indicators report. Finding it out calls no store.
 *
 * @param store {@code redis}, {@code memory}, or {@code unused} while no feature has asked for one
 * @param problem why some or all calls to the store fail, or null
 */
record StoreState(String store, @Nullable String problem) {
    static StoreState in(ConfigurableListableBeanFactory beans) {
        // The bean is lazy, and a health check must not be what makes an application need Redis.
        return Arrays.stream(beans.getBeanNamesForType(Backend.class, false, false))
                .filter(beans::containsSingleton)
                .findFirst()
                .map(name -> of(beans.getBean(name, Backend.class)))
                .orElseGet(() -> new StoreState("unused", null));
    }

    private static StoreState of(Backend backend) {
        return backend.redis()
                .map(redis -> new StoreState("redis", redis.problem().orElse(null)))
                .orElseGet(() -> new StoreState("memory", null));
    }

    boolean up() {
        return problem == null;
    }

    Map<String, String> details() {
        return problem == null ? Map.of("store", store) : Map.of("store", store, "problem", problem);
    }
}
