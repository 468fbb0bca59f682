package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.internal.support.Observer;
import java.util.function.Supplier;

/** Counts how the gate's operations end, for metrics. */
public record Decisions(Observer observer) {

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

    public void count(String operation, Runnable action) {
        count(operation, () -> {
            action.run();
            return operation;
        });
    }

    /** For an operation that answers false when it has nothing to do. Returns that answer. */
    public boolean allowedOrIgnored(String operation, boolean allowed) {
        note(operation, allowed ? "allowed" : "ignored");
        return allowed;
    }

    public void allowed(String operation) {
        note(operation, "allowed");
    }

    void refused(String operation, GuardException refusal) {
        note(operation, refusal.code());
    }

    public void note(String operation, String outcome) {
        observer.decided("gate", operation, outcome);
    }
}
