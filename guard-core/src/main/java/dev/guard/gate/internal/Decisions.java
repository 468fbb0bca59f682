package dev.guard.gate.internal;

import dev.guard.GuardException;
import dev.guard.internal.support.Observer;
import java.util.function.Supplier;

/** Counts how the gate's operations end, for metrics. */
record Decisions(Observer observer) {

    <T> T count(String operation, Supplier<T> action) {
        try {
            T result = action.get();
            allowed(operation);
            return result;
        } catch (GuardException refusal) {
            refused(operation, refusal);
            throw refusal;
        }
    }

    void count(String operation, Runnable action) {
        count(operation, () -> {
            action.run();
            return operation;
        });
    }

    /** For an operation that answers false when it has nothing to do. Returns that answer. */
    boolean allowedOrIgnored(String operation, boolean allowed) {
        note(operation, allowed ? "allowed" : "ignored");
        return allowed;
    }

    void allowed(String operation) {
        note(operation, "allowed");
    }

    void refused(String operation, GuardException refusal) {
        note(operation, refusal.code());
    }

    void note(String operation, String outcome) {
        observer.decided("gate", operation, outcome);
    }
}
