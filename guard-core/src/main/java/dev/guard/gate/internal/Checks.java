package dev.guard.gate.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.util.Optional;

/** Refusals of arguments that several parts of the gate share. */
public final class Checks {
    private Checks() {}

    public static <T> T existing(String key, Optional<T> found) {
        return found.orElseThrow(() -> unknownGate(key));
    }

    /** The reason shows the key, since a key made by an expression may not be what its author expects. */
    public static GuardException unknownGate(String key) {
        return GuardException.of(Refusal.GATE_UNKNOWN, "no gate has the key " + key);
    }

    public static GuardException invalid(String detail) {
        return GuardException.of(Refusal.INVALID_REQUEST, detail);
    }
}
