package dev.guard.internal.support;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Makes the caches that stand in for Redis keys with an expiry. */
public final class ExpiringCaches {
    private ExpiringCaches() {}

    /** The cache counts whole milliseconds, so it keeps an entry up to two of them longer than its lifetime. */
    public static <V> Cache<String, V> of(Clock clock, long maxSize, Function<V, Duration> lifetime) {
        return Caffeine.newBuilder()
                .maximumSize(maxSize)
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis()))
                .expireAfter(new WriteExpiry<String, V>(
                        value -> lifetime.apply(value).plusMillis(2)))
                .executor(Runnable::run)
                .build();
    }
}
