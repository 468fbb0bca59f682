package dev.guard.gate.internal.sale;

import dev.guard.gate.Audit;
import dev.guard.gate.Claim;
import dev.guard.gate.GateFilter;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.room.RoomLedger;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The port to SQL, which alone decides what is sold. Each write is atomic: part of the caller's transaction if there is
 * one, and otherwise durable on return. A database that is down, or a deadline that passes, is {@code store_unavailable}.
 */
public interface Ledger {
    Caller caller(Deadline deadline);

    /**
     * Runs the action when the caller's transaction has ended. If there is none, or it does not {@linkplain
     * Caller#reportsOutcome report its outcome}, the action runs at once as committed.
     */
    void afterTransaction(Completion action);

    /** What to do when it is known whether a write was committed. */
    interface Completion {
        void run(boolean committed);
    }

    /** Sells one permit if it fits. */
    Sale sell(Permit permit, Deadline deadline);

    /** As {@link #sell} with fewer statements, for a caller whose transaction rolls back if this throws or refuses. */
    Sale sellBeforeCommit(Permit permit, Deadline deadline);

    /**
     * Sells a cart's permits, all or none.
     *
     * @return a sale for each gate; or, with nothing written, only the one that was refused
     */
    List<Sale> sellAll(List<Permit> permits, Deadline deadline);

    PendingLedger pending();

    RoomLedger rooms();

    /**
     * Sells as many of one gate's permits as fit, in a transaction of the ledger's own. Empty, with nothing done, if
     * this thread's connection turns out to be in somebody else's transaction.
     */
    Optional<Sale> sellAndCommit(String key, List<Permit> permits, Deadline deadline);

    /** The claims that a refund should go by. One is left out only if the primary database has none, or a pending one. */
    List<Claim> claimsToRefund(List<String> permitIds, Deadline deadline);

    /** Undoes those of these sales that still stand, and returns a refund for each gate that has tokens back. */
    List<Refund> refund(List<Permit> permits, Deadline deadline, Consumer<String> beforeLockingGate);

    /** Reads a row for a refresh. It waits for no lock, so the row may be out of date, as in an old transaction. */
    Optional<GateReading> readUnlocked(String key, Deadline deadline);

    /** Reads the current row, by locking it. */
    Optional<GateRow> readLocked(String key, Deadline deadline);

    /** False, with no change, if the gate exists. */
    boolean create(GateRow row);

    /** Applies the change under the row's lock, and returns the result; empty if there is no such gate. */
    Optional<GateRow> change(String key, UnaryOperator<GateRow> change, Deadline deadline);

    /** Deletes the gate if there is one, and with a time given only if it closed before then. */
    boolean delete(String key, @Nullable Instant ifClosedBefore);

    /** Deletes the claims of past epochs that saw no sale from this time on. */
    void purgeClaims(Instant before);

    /** As {@link #change}, for a change that depends on the gate's pending claims. */
    Optional<GateRow> changeByReading(String key, Function<GateReading, GateRow> change);

    List<GateReading> findAll(Collection<String> keys);

    /** The keys of gates that closed before this time, in order. */
    List<String> closedBefore(Instant time, String afterKey, int limit);

    Optional<GateReport> report(String key);

    /** In the order of their keys. */
    List<GateReport> list(GateFilter filter, String afterKey, int limit);

    long count(GateFilter filter);

    /** This and the reports below leave pending claims out. */
    List<Claim> claims(GateRow gate, String afterPermitId, int limit);

    Optional<Claim> claim(String permitId);

    Optional<Audit> audit(String key);
}
