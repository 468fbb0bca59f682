package dev.guard.ratelimit;

/**
 * What a limit does while Redis gives no answer or is full. Where none is set, limits on failures, locks and calendar quotas
 * have {@link #DENY}, and other limits {@link #LOCAL}. A limit in shadow mode never refuses.
 */
public enum OnStoreFailure {
    /** Each node enforces the whole limit by itself, in memory, starting from a full bucket. */
    LOCAL,
    /** Every call passes. */
    ALLOW,
    /** Every call is refused with {@code store_unavailable}. */
    DENY
}
