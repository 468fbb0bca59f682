package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.OnStoreFailure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The settings of rate limits and of duplicates. */
@ConfigurationProperties("guard.rate-limit")
public final class RateLimitProperties {
    public enum Headers {
        OFF,
        X_RATELIMIT,
        IETF,
        BOTH
    }

    /** What limits do while Redis is down: count on each node, allow every call, or deny every call. */
    private OnStoreFailure onStoreFailure = OnStoreFailure.LOCAL;

    /** Addresses and ranges, such as 10.0.0.0/8, of the proxies whose X-Forwarded-For is believed. */
    private List<String> trustedProxies = new ArrayList<>();

    /** Which quota headers go on limited responses. A 429 always has Retry-After. */
    private Headers headers = Headers.OFF;

    /** Most buckets kept in this node's memory, by the memory store or during an outage. */
    private long maxLocalBuckets = 100_000;

    /** Whether a limit may name no annotation, and a path match no route, as in a test slice or in shared settings. */
    private boolean ignoreUnmatchedNames = false;

    /** Limits by name. One with paths limits those routes; any other overrides the annotations of that name. */
    private Map<String, LimitSettings> limits = new LinkedHashMap<>();

    public OnStoreFailure getOnStoreFailure() {
        return onStoreFailure;
    }

    public void setOnStoreFailure(OnStoreFailure onStoreFailure) {
        this.onStoreFailure = onStoreFailure;
    }

    public List<String> getTrustedProxies() {
        return trustedProxies;
    }

    public void setTrustedProxies(List<String> trustedProxies) {
        this.trustedProxies = trustedProxies;
    }

    public Headers getHeaders() {
        return headers;
    }

    public void setHeaders(Headers headers) {
        this.headers = headers;
    }

    public long getMaxLocalBuckets() {
        return maxLocalBuckets;
    }

    public void setMaxLocalBuckets(long maxLocalBuckets) {
        this.maxLocalBuckets = maxLocalBuckets;
    }

    public boolean isIgnoreUnmatchedNames() {
        return ignoreUnmatchedNames;
    }

    public void setIgnoreUnmatchedNames(boolean ignoreUnmatchedNames) {
        this.ignoreUnmatchedNames = ignoreUnmatchedNames;
    }

    public Map<String, LimitSettings> getLimits() {
        return limits;
    }

    public void setLimits(Map<String, LimitSettings> limits) {
        this.limits = limits;
    }
}
