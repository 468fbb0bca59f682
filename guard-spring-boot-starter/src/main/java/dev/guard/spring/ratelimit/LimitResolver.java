package dev.guard.spring.ratelimit;

import dev.guard.ratelimit.Limit;

/**
 * Supplies a limit's numbers for each call, for plans by tenant and for changes without a restart. Declare one bean of
 * this type. It runs on the caller's thread before every decision, refusals in a flood included, so answer from memory.
 */
@FunctionalInterface
public interface LimitResolver {
    /**
     * The limit for this call. It keeps the configured name. It keeps shadow mode, {@code failuresOnly}, {@code
     * successesOnly} and {@code resetOnSuccess} if they are on, and the configured lock, {@code ignoring} and outage
     * policy unless it has its own. A bucket's usage carries over when its limit changes, except between a rate and a calendar quota.
     *
     * @param name the limit's name
     * @param key the value of its key expression; empty if it has none
     * @param configured the limit from the annotation and the properties: return it to change nothing
     */
    Limit resolve(String name, String key, Limit configured);
}
