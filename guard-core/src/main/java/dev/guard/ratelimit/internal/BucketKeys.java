package dev.guard.ratelimit.internal;

import dev.guard.internal.support.KeyText;
import dev.guard.internal.support.RandomText;

/**
 * Names a bucket's keys in Redis. The bucket itself keeps the form that every release reads, so whatever else belongs to it
 * has a key of its own, on the same shard.
 */
final class BucketKeys {
    private final String prefix;

    BucketKeys(String keyPrefix) {
        this.prefix = keyPrefix + "r:";
    }

    String bucket(String key) {
        return prefix.concat(KeyText.tail(key));
    }

    String blocks(String key) {
        return beside(key, "blocks");
    }

    String lock(String key) {
        return beside(key, "lock");
    }

    /** A calendar quota has this key in place of the bucket. */
    String count(String key) {
        return beside(key, "count");
    }

    /** A new key that marks a refund as done, so that a replay adds nothing. */
    String mark(String key) {
        return beside(key, RandomText.next());
    }

    /** The braces put this key on its bucket's shard. */
    private String beside(String key, String name) {
        return prefix + "{" + bucket(key) + "}" + name;
    }
}
