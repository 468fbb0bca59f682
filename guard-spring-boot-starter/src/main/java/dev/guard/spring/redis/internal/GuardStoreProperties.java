package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.Sharded;
import dev.guard.spring.internal.SetupMistakes;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Where Guard keeps its state. The connection itself is {@code spring.data.redis.*}.
 *
 * @param store Where sessions, buckets and holds are kept. Memory suits one node, and is never chosen for you.
 */
@ConfigurationProperties("guard")
record GuardStoreProperties(
        @DefaultValue("redis") Store store, @DefaultValue Redis redis) {
    enum Store {
        /** Shared by every node. */
        REDIS,
        /** This node's memory, lost at a restart. */
        MEMORY
    }

    /**
     * How Guard uses Redis.
     *
     * @param keyPrefix What every Redis key starts with. It may not contain braces.
     * @param timeout How long a request waits for Redis before Guard treats it as unavailable, from 1ms to 1m.
     * @param sharded Whether Redis has shards behind a proxy. By default Guard tests it. A Cluster client needs no setting.
     * @param allowEviction Whether to start on a Redis that may evict keys, although sessions, locks, quotas or duplicates
     *     are kept there.
     */
    record Redis(
            @DefaultValue("guard:") String keyPrefix,
            @DefaultValue("500ms") Duration timeout,
            @DefaultValue("auto") Sharded sharded,
            boolean allowEviction) {
        Redis {
            keyPrefix = keyPrefix.strip();
        }

        /** After a mistake it has values that work, so that the server's own mistakes are found too. */
        Redis checked(SetupMistakes mistakes) {
            String withoutBraces = keyPrefix.replaceAll("[{}]", "");
            if (!withoutBraces.equals(keyPrefix)) {
                mistakes.add(
                        "guard.redis.key-prefix '" + keyPrefix + "' has a brace, which Redis Cluster reads as a slot.",
                        "Remove the braces.");
            }
            boolean inRange =
                    timeout.compareTo(Duration.ofMillis(1)) >= 0 && timeout.compareTo(Duration.ofMinutes(1)) <= 0;
            if (!inRange) {
                mistakes.add("guard.redis.timeout is " + timeout + ".", "Set it between 1ms and 1m, such as 500ms.");
            }
            return new Redis(withoutBraces, inRange ? timeout : Duration.ofSeconds(1), sharded, allowEviction);
        }
    }
}
