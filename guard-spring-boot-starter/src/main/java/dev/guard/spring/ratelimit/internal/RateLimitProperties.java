package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.OnStoreFailure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of rate limits and of duplicates.
 *
 * @param onStoreFailure What limits do while Redis is down or full: count on each node, allow every call, or deny every
 *     call. By default, limits on failures, locks, calendar quotas and duplicates deny, and other limits count on each node.
 * @param trustedProxies Addresses and ranges, such as 10.0.0.0/8, of the proxies whose X-Forwarded-For is believed.
 * @param headers Which quota headers go on limited responses. A 429 always has Retry-After.
 * @param maxLocalBuckets Most buckets kept in this node's memory, by the memory store or during an outage.
 * @param ignoreUnmatchedNames Whether a limit may name no annotation, and a path match no route, as in a test slice or
 *     in shared settings.
 * @param limits Limits by name. One with paths limits those routes; any other overrides the annotations of that name.
 */
@ConfigurationProperties("guard.rate-limit")
public record RateLimitProperties(
        @Nullable OnStoreFailure onStoreFailure,
        @DefaultValue List<String> trustedProxies,
        @DefaultValue("off") Headers headers,
        @DefaultValue("100000") long maxLocalBuckets,
        boolean ignoreUnmatchedNames,
        @DefaultValue Map<String, LimitSettings> limits) {
    public enum Headers {
        OFF,
        X_RATELIMIT,
        IETF,
        BOTH
    }

    /** After a mistake in {@code max-local-buckets} it is a size that works, so that start-up finds the other mistakes. */
    public long localStoreSize() {
        return Math.max(1, maxLocalBuckets);
    }
}
