package dev.guard.ratelimit.internal;

import dev.guard.internal.support.KeyText;
import dev.guard.internal.support.RandomText;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import java.util.List;

/**
 * Names a bucket's keys in Redis. The bucket itself keeps the form that every release reads, so whatever else belongs to it
 * has a key of its own, on the same shard.
 *
 * <p>A limit on failures guards accounts, and each realm has its own accounts. So in a named realm, the keys of such a limit
 * end with that name. All realms share every other limit.
 */
final class BucketKeys {
    private final String prefix;
    private final String realm;
    private final BucketKeys shared;

    /** @param realm empty for the default realm */
    BucketKeys(String keyPrefix, String realm) {
        this.prefix = keyPrefix + "r:";
        this.realm = realm.isEmpty() ? "" : ":" + KeyText.segment(realm);
        this.shared = realm.isEmpty() ? this : new BucketKeys(keyPrefix, "");
    }

    /** The names that this limit uses. */
    BucketKeys of(Limit limit) {
        return limit.failuresOnly() ? this : shared;
    }

    /** The names of the default realm, and of the limits that all realms share. */
    BucketKeys shared() {
        return shared;
    }

    boolean hasRealm() {
        return !realm.isEmpty();
    }

    String bucket(String key) {
        return hasRealm() ? beside(key, "bucket") : prefix.concat(KeyText.tail(key));
    }

    /** The bucket, or the count that a calendar quota has in its place. */
    String usage(Charge charge) {
        return charge.limit().resetsEach().isPresent() ? count(charge.key()) : bucket(charge.key());
    }

    String blocks(String key) {
        return beside(key, "blocks");
    }

    String lock(String key) {
        return beside(key, "lock");
    }

    String failures(String key) {
        return beside(key, "failures");
    }

    private String count(String key) {
        return beside(key, "count");
    }

    /** All that a reset deletes. The failures come last. */
    List<String> all(String key) {
        return List.of(bucket(key), lock(key), count(key), failures(key));
    }

    /** See {@code inherit.lua}. */
    String inherited(String key) {
        return beside(key, "inherited");
    }

    /** A new key that marks a refund as done, so that a replay adds nothing. */
    String mark(String key) {
        return beside(key, RandomText.next());
    }

    /** The braces put this key on the shard of the shared bucket. */
    private String beside(String key, String name) {
        return prefix + "{" + shared.bucket(key) + "}" + name + realm;
    }
}
