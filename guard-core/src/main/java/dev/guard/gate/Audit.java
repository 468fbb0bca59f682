package dev.guard.gate;

/**
 * A gate's counters beside its claims.
 *
 * @param total the tokens that the gate started with, plus all restocking
 * @param remaining the unsold tokens
 * @param claimed the tokens of all claims since the last reset that were not refunded
 * @param unpaid the claimed tokens that are in reservations, and not paid yet
 * @param balanced whether {@code total = remaining + claimed}. Only a change to the tables from outside Guard makes it false
 */
public record Audit(long total, long remaining, long claimed, long unpaid, boolean balanced) {
    /** For Guard, and for stubs in tests. */
    public static Audit of(long total, long remaining, long claimed) {
        return new Audit(total, remaining, claimed, 0, total == remaining + claimed);
    }

    /**
     * A copy with this many {@link #unpaid} tokens. For Guard, and for stubs in tests.
     *
     * @since 0.2.0
     */
    public Audit withUnpaid(long tokens) {
        return new Audit(total, remaining, claimed, tokens, balanced);
    }
}
