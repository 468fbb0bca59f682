package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * Bounds how long buyers wait for the ledger, and how many connections the buyers at one gate take meanwhile. A row
 * that stays locked then costs its own buyers a 503, and costs other gates nothing.
 */
public final class GateWaits {
    /** JDBC counts a statement's timeout in whole seconds, so no wait for a lock can be shorter. */
    private static final Duration MIN_LOCK_WAIT = Duration.ofSeconds(1);

    private static final Duration MAX_STALL_TIME = Duration.ofSeconds(3);

    private final Duration timeout;
    private final Duration reserve;
    private final RowProgress progress;
    private final GateQueues<Waiter> beforeTransactions;
    private final GateQueues<Waiter> beforePendingOrders;
    private final GateQueues<Waiter> withConnections;

    /** Apart from the others, or a writer that waits for a connection could keep out the very caller who has it. */
    private final GateQueues<Waiter> withoutConnections;

    /**
     * Each number of connections includes one for Guard's own transactions at the gate.
     *
     * @param connectionsPerGate the most that one gate takes for orders that lock its row
     * @param connectionsInACrowd the most that it takes for orders with pending claims, which wait for no lock
     */
    public GateWaits(Duration timeout, int connectionsPerGate, int connectionsInACrowd) {
        this.timeout = timeout;
        this.reserve = Collections.min(List.of(MIN_LOCK_WAIT, timeout.dividedBy(2)));
        Duration stallTime = Collections.max(List.of(MIN_LOCK_WAIT, timeout.dividedBy(5)));
        this.progress = new RowProgress(Collections.min(List.of(stallTime, MAX_STALL_TIME)));
        // Guard's own transactions at a gate all need its row, so more than one at a time would only wait for the lock.
        this.withoutConnections = newQueues(1);
        int forOrders = Math.max(1, connectionsPerGate - 1);
        this.beforeTransactions = newQueues(forOrders);
        this.withConnections = newQueues(forOrders);
        this.beforePendingOrders = newQueues(Math.max(1, connectionsInACrowd - 1));
    }

    /** Whether a {@code store_unavailable} refusal was made before any SQL ran, so that nothing can have been sold. */
    public static boolean refusedInAQueue(GuardException refusal) {
        return refusal.getCause() instanceof GateQueues.NotServed;
    }

    /** Starts a wait that several calls on this thread share. */
    public BuyersWait begin() {
        return new BuyersWait(timeout);
    }

    /** As {@link #begin()}, but for no longer than this. */
    public BuyersWait begin(Duration max) {
        return new BuyersWait(Collections.min(List.of(timeout, max)));
    }

    /** The deadline of this thread's {@link BuyersWait}, or else of a wait that starts now. */
    public Deadline forBuyer() {
        Deadline running = BuyersWait.current();
        return running.isSet() ? running : Deadline.after(timeout);
    }

    /**
     * Waits, holding no connection, for one of the connection slots that this gate's orders share.
     *
     * @return what gives the slot back; run it once
     */
    public Runnable awaitConnectionSlot(String key, boolean hasPendingClaim, Deadline deadline) {
        GateQueues<Waiter> queues = hasPendingClaim ? beforePendingOrders : beforeTransactions;
        queues.enter(key, new Waiter(deadline), GateQueues.MAX_WAITERS_IN_A_STALL);
        return () -> queues.leave(key);
    }

    int waitingForConnectionSlot(String key) {
        return beforePendingOrders.length(key);
    }

    /**
     * Runs a buyer's write that locks the gate's row. A caller who brings a connection could not be stopped before it
     * took one. If there is no slot for such a caller and the row is stalled, it is refused, which frees the connection.
     */
    <T> T atRow(String key, Deadline deadline, boolean holdsConnection, Supplier<T> write) {
        // The owner of the lock must not queue behind those who wait for that lock.
        if (holdsConnection && progress.mayBeLockedByThisThread(key)) {
            return progress.watch(key, write);
        }
        GateQueues<Waiter> queues = holdsConnection ? withConnections : withoutConnections;
        queues.enter(key, new Waiter(deadline), holdsConnection ? 0 : GateQueues.MAX_WAITERS_IN_A_STALL);
        try {
            return progress.watch(key, write);
        } finally {
            queues.leave(key);
        }
    }

    /** As {@link #atRow}, for a write that locks the gates of all these permits, which are in the order of their keys. */
    <T> T atRows(List<Permit> permits, Deadline deadline, boolean holdsConnection, Supplier<T> write) {
        return permits.isEmpty()
                ? write.get()
                : atRow(
                        permits.get(0).key(),
                        deadline,
                        holdsConnection,
                        () -> atRows(permits.subList(1, permits.size()), deadline, holdsConnection, write));
    }

    /** Notes that this thread has locked the row without {@link #atRow}, as operators do. */
    void lockedRow(String key) {
        progress.gotLock(key);
    }

    <W extends Waiter> GateQueues<W> newQueues(int places) {
        return new GateQueues<>(places, reserve, progress);
    }
}
