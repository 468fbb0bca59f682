package dev.guard.internal.support;

import com.github.benmanes.caffeine.cache.Expiry;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Gives a cache entry a lifetime of its own each time that it is written. Caffeine's {@code Expiry.writing} does the
 * same, but the Caffeine of Boot 3.2 to 3.4 lacks it.
 */
public final class WriteExpiry<K, V> implements Expiry<K, V> {
    private final Function<V, Duration> lifetime;

    public WriteExpiry(Function<V, Duration> lifetime) {
        this.lifetime = lifetime;
    }

    @Override
    public long expireAfterCreate(K key, V value, long now) {
        return TimeUnit.NANOSECONDS.convert(lifetime.apply(value));
    }

    @Override
    public long expireAfterUpdate(K key, V value, long now, long nanosLeft) {
        return expireAfterCreate(key, value, now);
    }

    @Override
    public long expireAfterRead(K key, V value, long now, long nanosLeft) {
        return nanosLeft;
    }
}
