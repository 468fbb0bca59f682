package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.Sharded;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** Where Guard keeps its state. The connection itself is {@code spring.data.redis.*}. */
@ConfigurationProperties("guard")
class GuardStoreProperties {
    enum Store {
        /** Shared by every node. */
        REDIS,
        /** This node's memory, lost at a restart. */
        MEMORY
    }

    /** Where sessions, buckets and holds are kept. Memory suits one node, and is never chosen for you. */
    private Store store = Store.REDIS;

    private final Redis redis = new Redis();

    public Store getStore() {
        return store;
    }

    public void setStore(Store store) {
        this.store = store;
    }

    public Redis getRedis() {
        return redis;
    }

    static class Redis {
        /** What every Redis key starts with. It may not contain braces. */
        private String keyPrefix = "guard:";

        /** How long a request waits for Redis before Guard treats it as unavailable, from 1ms to 1m. */
        private Duration timeout = Duration.ofMillis(500);

        /** Whether Redis has shards behind a proxy. By default Guard tests it. A Cluster client needs no setting. */
        private Sharded sharded = Sharded.AUTO;

        /** Whether to start on a Redis that may evict keys, although sessions, locks, quotas or duplicates are kept there. */
        private boolean allowEviction;

        public boolean isAllowEviction() {
            return allowEviction;
        }

        public void setAllowEviction(boolean allowEviction) {
            this.allowEviction = allowEviction;
        }

        public Sharded getSharded() {
            return sharded;
        }

        public void setSharded(Sharded sharded) {
            this.sharded = sharded;
        }

        public String getKeyPrefix() {
            return keyPrefix;
        }

        public void setKeyPrefix(String keyPrefix) {
            this.keyPrefix = keyPrefix.strip();
        }

        public Duration getTimeout() {
            return timeout;
        }

        public void setTimeout(Duration timeout) {
            this.timeout = timeout;
        }
    }
}
