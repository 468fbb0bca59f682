package dev.guard.gate.internal.sale;

import dev.guard.gate.Permit;
import dev.guard.gate.internal.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of the {@link Ledger} that keeps pending claims. The documentation of {@code dev.guard.gate.internal} explains them. */
public interface PendingLedger {

    /** A pending claim and the time until its deadline, which is not positive if it is overdue. */
    record Due(Permit permit, Duration left) {}

    /**
     * As {@link Ledger#sellAndCommit}, but the new claims are pending until the gate's hold time has passed.
     *
     * @param defaultHoldTtl for a gate that has none of its own
     */
    Optional<Sale> claim(String key, List<Permit> permits, Duration defaultHoldTtl, Deadline deadline);

    /**
     * Makes a pending claim a sale, as the last statement of the caller's transaction. False if it is not pending.
     *
     * @param mayBeSwept whether the order has run for long enough that its claim may be overdue
     */
    boolean complete(Permit permit, boolean mayBeSwept, Deadline deadline);

    /**
     * Undoes a claim if it is still pending. If its order is being committed, this waits to see how that ends.
     *
     * @return empty unless tokens have returned
     */
    Optional<Refund> erase(Permit permit, Deadline deadline);

    /** The pending claims whose deadline comes within this time, earliest first, at one gate or at all. */
    List<Due> dueWithin(Duration time, @Nullable String key, int limit, Deadline deadline);
}
