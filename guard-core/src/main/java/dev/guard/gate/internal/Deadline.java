package dev.guard.gate.internal;

import java.time.Duration;

/** When a wait for the ledger must end. */
public final class Deadline {
    /** For operators, whose work takes as long as it needs. */
    public static final Deadline NONE = new Deadline(0, false);

    private final long nanoTime;
    private final boolean set;

    private Deadline(long nanoTime, boolean set) {
        this.nanoTime = nanoTime;
        this.set = set;
    }

    public static Deadline after(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos(), true);
    }

    public boolean isSet() {
        return set;
    }

    /** Negative once the deadline has passed, and {@link Long#MAX_VALUE} for {@link #NONE}. */
    public long nanosLeft() {
        return set ? nanoTime - System.nanoTime() : Long.MAX_VALUE;
    }

    public boolean hasPassed() {
        return nanosLeft() <= 0;
    }

    public boolean isBefore(Deadline other) {
        return set && (!other.set || nanoTime - other.nanoTime < 0);
    }

    public Deadline orEarlier(Deadline other) {
        return other.isBefore(this) ? other : this;
    }

    public Deadline plusNanos(long nanos) {
        return set ? new Deadline(nanoTime + nanos, true) : this;
    }
}
