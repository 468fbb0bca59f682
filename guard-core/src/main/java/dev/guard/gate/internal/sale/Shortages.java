package dev.guard.gate.internal.sale;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.hold.Stock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Tells "sold out" from "busy". A gate's row counts a pending claim as sold, so before a buyer is told that it has too
 * few tokens, this looks for pending claims that could bring enough back.
 *
 * <p>That rarely needs SQL. A new pending claim raises the row's version, so a reading that found none is true for as
 * long as the version stays. A sold-out gate therefore costs each node one read.
 */
final class Shortages {

    private static final int MAX_GATES = 10_000;
    private static final int MAX_TRIES = 3;

    /** How long "busy" is answered from one reading. */
    private static final long BUSY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long a reading of another version is believed, since a restock or a refund may have come after it. */
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Known(GateReading gate, long readAt) {}

    private final Cache<String, Known> known =
            Caffeine.newBuilder().maximumSize(MAX_GATES).build();
    private final Map<String, CompletableFuture<Boolean>> reads = new ConcurrentHashMap<>();
    private final Ledger ledger;
    private final PendingClaims pending;
    private final GateWaits waits;

    Shortages(Ledger ledger, PendingClaims pending, GateWaits waits) {
        this.ledger = ledger;
        this.pending = pending;
        this.waits = waits;
    }

    /** Whether a buyer who found too few tokens in the store's snapshot may yet get them. In doubt, they may. */
    boolean mayEndForAcquire(String key, int quantity, Stock stock) {
        return mayEnd(key, quantity, stock, true);
    }

    /**
     * The same for a confirm. One whose transaction began long ago goes by the pending claims that it can see, or every
     * consumer that reads before it confirms would hear "busy" at a gate that has never had one.
     */
    boolean mayEndForConfirm(String key, int quantity, Stock stock) {
        return mayEnd(key, quantity, stock, false);
    }

    private boolean mayEnd(String key, int quantity, Stock stock, boolean inDoubt) {
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Optional<Boolean> answer = fromMemory(key, quantity, stock);
            if (answer.isPresent()) {
                return answer.get();
            }
            CompletableFuture<Boolean> ownRead = new CompletableFuture<>();
            CompletableFuture<Boolean> othersRead = reads.putIfAbsent(key, ownRead);
            if (othersRead == null) {
                try {
                    return fromLedger(key, quantity, stock, inDoubt);
                } finally {
                    reads.remove(key);
                    ownRead.complete(true);
                }
            }
            if (!othersRead
                    .copy()
                    .completeOnTimeout(false, FRESH_NANOS, TimeUnit.NANOSECONDS)
                    .join()) {
                return true;
            }
        }
        return fromLedger(key, quantity, stock, inDoubt);
    }

    private Optional<Boolean> fromMemory(String key, int quantity, Stock stock) {
        Known last = known.getIfPresent(key);
        if (last == null || last.gate.row().epoch() != stock.epoch()) {
            return Optional.empty();
        }
        long age = System.nanoTime() - last.readAt;
        long newerBy = last.gate.row().version() - stock.version();
        if (quantity <= last.gate.unsold()) {
            return age < BUSY_NANOS && newerBy >= 0 ? Optional.of(true) : Optional.empty();
        }
        // While a gate still sells, its version keeps changing. A buyer who wants too many must not cost a read each
        // time.
        boolean believed = newerBy == 0 || (age < FRESH_NANOS && (newerBy > 0 || stock.remaining() > 0));
        return believed ? Optional.of(false) : Optional.empty();
    }

    private boolean fromLedger(String key, int quantity, Stock stock, boolean inDoubt) {
        Deadline deadline = waits.forBuyer();
        GateReading gate = ledger.readUnlocked(key, deadline).orElse(null);
        if (gate == null || gate.row().epoch() != stock.epoch()) {
            return false;
        }
        // A transaction that began long ago sees an old row, whose remaining tokens have been sold since.
        boolean outOfDate = gate.row().version() < stock.version();
        remember(gate, deadline);
        pending.sweepIfOverdue(gate, deadline);
        return quantity <= ((outOfDate && !inDoubt) ? stock.remaining() + gate.pending() : gate.unsold());
    }

    /** What a transaction reads after its own writes may be rolled back, and is not kept. */
    void remember(GateReading gate, Deadline deadline) {
        if (!ledger.caller(deadline).hasWritten()) {
            known.put(gate.row().key(), new Known(gate, System.nanoTime()));
        }
    }

    /** A pending claim of this node's has ended, and the next buyer should see that at once. */
    void pendingClaimEnded(String key) {
        known.invalidate(key);
    }
}
