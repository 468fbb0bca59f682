package dev.guard.gate;

import org.jspecify.annotations.Nullable;

/**
 * Which gates to {@linkplain Gates#list(GateFilter, String, int) list} or {@linkplain Gates#count count}. It is an
 * immutable value, and each method returns a changed copy.
 *
 * @param keyPrefix empty for any key
 * @param state null for any state
 * @since 0.2.0
 */
public record GateFilter(String keyPrefix, @Nullable GateState state) {
    public GateFilter {
        if (!keyPrefix.isEmpty()) {
            Bounds.name("key prefix", keyPrefix);
        }
    }

    /** Every gate. */
    public static GateFilter all() {
        return new GateFilter("", null);
    }

    /**
     * Only the gates whose keys start with exactly this text, in which no character is a wildcard.
     *
     * @param prefix up to 255 characters; null or empty for any key
     */
    public GateFilter keyPrefix(@Nullable String prefix) {
        return new GateFilter(prefix == null ? "" : prefix, state);
    }

    /** Only the gates in this state, by this node's clock. Null stands for any state. */
    public GateFilter state(@Nullable GateState wanted) {
        return new GateFilter(keyPrefix, wanted);
    }
}
