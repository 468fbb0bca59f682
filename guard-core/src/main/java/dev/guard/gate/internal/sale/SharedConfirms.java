package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.hold.HoldStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets concurrent confirms on one gate share a transaction.
 *
 * <p>There is no timer and no thread. A caller who finds the gate idle leads: it writes at once, alone. Callers who
 * come meanwhile queue up, holding no connection. Once the leader has committed, it makes the first of them the leader
 * of all that wait, and only then tells the hold store and wakes its own followers.
 *
 * <p>A batch may fail for a reason that concerns one buyer: its leader was interrupted, or its earliest deadline passed.
 * So only that buyer gets the failure. The others queue up again, which is safe because a confirm may be repeated.
 */
final class SharedConfirms {
    /** One caller's part of a sale. */
    record Share(Sale sale, int index) {}

    /** The fields are set before the buyer is woken. A buyer who is woken with no outcome is the next leader. */
    private static final class Buyer extends Waiter {
        final Permit permit;
        boolean hasOutcome;
        boolean mayRetry = true;

        @Nullable
        Share share;

        @Nullable
        RuntimeException failure;

        Buyer(Permit permit, Deadline deadline) {
            super(deadline);
            this.permit = permit;
        }
    }

    /** Writes one batch. Empty, with nothing done, if it cannot be written on this thread's connection. */
    interface Writer {
        Optional<Sale> write(String key, List<Permit> permits, Deadline deadline);
    }

    private static final int MAX_PAUSES = 50;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final Writer writer;
    private final ToIntFunction<String> backlog;
    private final Predicate<Deadline> queuesAgain;
    private final GateWaits waits;
    private final GateQueues<Buyer> queues;
    private final Consumer<Sale> publish;

    /**
     * Shares the writer's commits.
     *
     * @param queuesAgain asked on a buyer's thread, when the writer has declined that buyer's batch
     * @param backlog how many buyers of earlier batches at a gate are waiting for their next step
     */
    SharedConfirms(
            Writer writer,
            Predicate<Deadline> queuesAgain,
            ToIntFunction<String> backlog,
            GateWaits waits,
            Consumer<Sale> publish) {
        this.backlog = backlog;
        this.writer = writer;
        this.queuesAgain = queuesAgain;
        this.waits = waits;
        this.queues = waits.newQueues(1);
        this.publish = publish;
    }

    /** Empty if the writer has declined, so that the caller has to confirm alone. */
    Optional<Share> confirm(Permit permit, Deadline deadline) {
        RuntimeException earlierFailure = null;
        while (true) {
            Buyer self = new Buyer(permit, deadline);
            try {
                queues.enter(permit.key(), self, GateQueues.MAX_WAITERS_IN_A_STALL);
            } catch (GuardException gaveUp) {
                // A batch that failed may yet have been committed, and the caller must not think that no SQL ran.
                throw Objects.requireNonNullElse(earlierFailure, gaveUp);
            }
            if (!self.hasOutcome) {
                lead(self);
            }
            if (self.share != null) {
                return Optional.of(self.share);
            }
            if (self.failure != null) {
                boolean ranNoSql = self.failure instanceof GuardException refusal && GateWaits.refusedInAQueue(refusal);
                earlierFailure = (ranNoSql && earlierFailure != null) ? earlierFailure : self.failure;
                if (!self.mayRetry || queues.isLate(self)) {
                    throw earlierFailure;
                }
            } else if (!queuesAgain.test(deadline)) {
                return Optional.empty();
            }
        }
    }

    /** While more buyers wait for the next step than for this one, a batch would only add to them. So it may grow first. */
    private void letBatchGrow(Buyer leader) {
        String key = leader.permit.key();
        for (int pauses = 0; pauses < MAX_PAUSES && !queues.isLate(leader); pauses++) {
            int waiting = queues.length(key) + 1;
            if (waiting >= Math.min(backlog.applyAsInt(key), HoldStore.MAX_UPDATES)) {
                return;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private void lead(Buyer leader) {
        letBatchGrow(leader);
        List<Buyer> batch = new ArrayList<>(List.of(leader));
        batch.addAll(queues.take(leader.permit.key(), HoldStore.MAX_UPDATES - 1));
        Buyer mostUrgent =
                batch.stream().reduce(leader, (one, other) -> other.deadline.isBefore(one.deadline) ? other : one);
        // An interrupt from before the batch is kept for later, or the pool would refuse this thread a connection.
        boolean interrupted = Thread.interrupted();
        try {
            write(batch, mostUrgent.deadline).ifPresent(sale -> {
                for (int i = 0; i < batch.size(); i++) {
                    batch.get(i).share = new Share(sale, i);
                }
                publish.accept(sale);
            });
        } catch (RuntimeException | Error e) {
            RuntimeException failure =
                    e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
            batch.forEach(buyer -> buyer.failure = failure);
            (Thread.currentThread().isInterrupted() ? leader : mostUrgent).mayRetry = false;
        } finally {
            for (Buyer buyer : batch) {
                buyer.hasOutcome = true;
                buyer.wake();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Optional<Sale> write(List<Buyer> batch, Deadline deadline) {
        List<Permit> permits = batch.stream().map(buyer -> buyer.permit).toList();
        String key = permits.get(0).key();
        try {
            return waits.atRow(key, deadline, false, () -> writer.write(key, permits, deadline));
        } finally {
            queues.leave(key);
        }
    }
}
