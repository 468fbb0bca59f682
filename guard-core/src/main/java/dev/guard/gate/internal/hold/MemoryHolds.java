package dev.guard.gate.internal.hold;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Holds by deadline, and their sum. It is not thread-safe. */
final class MemoryHolds {
    private record Timed(Hold hold, long deadline) {}

    private final Map<Hold, Timed> byHold = new HashMap<>();
    private final NavigableSet<Timed> byDeadline = new TreeSet<>(Comparator.comparingLong(Timed::deadline)
            .thenComparing(timed -> timed.hold().name()));
    private long sum;

    void add(Hold hold, long deadline) {
        remove(hold);
        Timed timed = new Timed(hold, deadline);
        byHold.put(hold, timed);
        byDeadline.add(timed);
        sum += hold.quantity();
    }

    void remove(Hold hold) {
        Timed timed = byHold.remove(hold);
        if (timed != null) {
            byDeadline.remove(timed);
            sum -= hold.quantity();
        }
    }

    /** Drops the expired holds, and returns the tokens under the others. */
    long sweep(long now) {
        while (!byDeadline.isEmpty() && byDeadline.first().deadline() <= now) {
            remove(byDeadline.first().hold());
        }
        return sum;
    }

    boolean contains(Hold hold) {
        return byHold.containsKey(hold);
    }

    long lastDeadline() {
        return byDeadline.isEmpty() ? 0 : byDeadline.last().deadline();
    }
}
