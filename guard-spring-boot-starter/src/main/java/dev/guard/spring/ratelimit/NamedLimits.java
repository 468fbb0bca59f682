package dev.guard.spring.ratelimit;

import dev.guard.GuardException;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.TokenBuckets;
import java.util.Set;

/**
 * Reaches the buckets of annotated and configured limits by name and key. The key is the value of the limit's key
 * expression, or empty if it has none. An unknown name gets an {@code invalid_request} {@link GuardException}; in all
 * else the methods behave as those of {@link TokenBuckets} do.
 */
public interface NamedLimits {

    /** The name of every limit, sorted. An annotation with no name is {@code Class.method.position}, from 1. */
    Set<String> names();

    /** Says what is in a bucket, and takes nothing. */
    Decision peek(String name, String key);

    /** Puts tokens into a bucket: from one to its capacity. */
    void refund(String name, String key, long tokens);

    /** Makes a bucket full, and lifts its lock. */
    void reset(String name, String key);
}
