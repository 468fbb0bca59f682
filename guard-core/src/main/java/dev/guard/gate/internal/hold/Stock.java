package dev.guard.gate.internal.hold;

import dev.guard.gate.internal.GateRow;

/** How many tokens a gate's row had at one version. */
public record Stock(long epoch, long version, long remaining) {

    public static Stock of(GateRow row) {
        return new Stock(row.epoch(), row.version(), row.remaining());
    }
}
