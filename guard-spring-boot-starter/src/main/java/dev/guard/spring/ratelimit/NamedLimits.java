package dev.guard.spring.ratelimit;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.ratelimit.internal.LimitLookup;
import dev.guard.spring.ratelimit.internal.Rule;
import dev.guard.spring.ratelimit.internal.Rules;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Reaches the buckets of annotated and configured limits by name and key. The key is the value of the limit's key
 * expression, or empty if it has none. An unknown name gets an {@code invalid_request} {@link GuardException}; in all
 * else the methods behave as those of {@link TokenBuckets} do.
 */
public final class NamedLimits {
    private final Rules rules;
    private final Supplier<TokenBuckets> buckets;
    private final LimitLookup limits;

    public NamedLimits(Rules rules, Supplier<TokenBuckets> buckets, LimitLookup limits) {
        this.rules = rules;
        this.buckets = buckets;
        this.limits = limits;
    }

    /** The name of every limit, sorted. An annotation with no name is {@code Class.method.position}, from 1. */
    public Set<String> names() {
        return rules.names();
    }

    /** Says what is in a bucket, and takes nothing. */
    public Decision peek(String name, String key) {
        Rule rule = named(name);
        return buckets.get().peek(rule.bucketOf(key), limits.limitFor(key, rule.limit()));
    }

    /** Puts tokens into a bucket: from one to its capacity. */
    public void refund(String name, String key, long tokens) {
        buckets.get().refund(named(name).charge(key, tokens, limits));
    }

    /** Makes a bucket full, and lifts its lock. */
    public void reset(String name, String key) {
        buckets.get().reset(named(name).bucketOf(key));
    }

    private Rule named(String name) {
        List<Rule> found = rules.named(name);
        if (found.size() != 1) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST,
                    found.isEmpty()
                            ? "no limit is named " + name
                            : "several methods have the default name " + name + ", so give their limits names");
        }
        return found.get(0);
    }
}
