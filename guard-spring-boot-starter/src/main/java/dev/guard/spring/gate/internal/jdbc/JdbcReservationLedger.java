package dev.guard.spring.gate.internal.jdbc;

import dev.guard.GuardException;
import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.CartIds;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.reservation.ReservationLedger;
import dev.guard.gate.internal.reservation.ReservationRow;
import dev.guard.gate.internal.reservation.ReservationState;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.SingletonSupplier;

/** Reservations, as rows of {@link ReservationTable} beside ordinary claims. */
public final class JdbcReservationLedger implements ReservationLedger {
    /** Ends the statements of a handler that waits for a lock, which would keep one of the sweep's few threads. */
    private static final int TRANSACTION_SECONDS = 30;

    private final Transactions transactions;
    private final CallersTransaction caller;
    private final Supplier<PlatformTransactionManager> manager;
    private final UnsweptReservations unswept;
    private final Clock clock;

    JdbcReservationLedger(Transactions transactions, CallersTransaction caller, Clock clock) {
        this.transactions = transactions;
        this.caller = caller;
        this.manager = SingletonSupplier.of(() -> caller.managers().forLedger());
        this.clock = clock;
        this.unswept = new UnsweptReservations(clock);
    }

    @Override
    public Reserved reserve(List<Permit> permits, Terms terms, Deadline deadline) {
        ReservationWriter writer = new ReservationWriter(permits, terms, clock.millis());
        try {
            return transactions.writeRepeatably(deadline, sql -> {
                Reserved reserved = writer.run(sql);
                unswept.lookFor(sql, terms.group());
                return reserved;
            });
        } catch (ReservationWriter.Refused refused) {
            return new Reserved(List.of(refused.sale), false);
        }
    }

    @Override
    public boolean reservePending(Permit permit, Terms terms, boolean mayBeSwept, Deadline deadline) {
        return transactions.writeOwnRowBeforeCommit(
                mayBeSwept, deadline, sql -> new PendingRows(sql).reserve(permit.id(), terms));
    }

    @Override
    public Standing pay(String id, Deadline deadline) {
        return changeIfUnpaid(id, deadline, (table, ids) -> table.setState(ids, ReservationState.PAID));
    }

    @Override
    public boolean extend(String id, Duration fromNow, Deadline deadline) {
        return changeIfUnpaid(id, deadline, (table, ids) -> table.setDeadline(ids.get(0), fromNow, 0))
                        .unpaid()
                != null;
    }

    /** Locks the reservation, and gives its permits' ids to the change if it is unpaid and all its claims stand. */
    private Standing changeIfUnpaid(String id, Deadline deadline, BiConsumer<ReservationTable, List<String>> change) {
        List<String> ids = CartIds.permitsOf(id);
        return transactions.writeRepeatably(deadline, sql -> {
            ReservationTable table = new ReservationTable(sql);
            ReservationRow row = table.lockIfPresent(ids.get(0)).orElse(null);
            boolean stands = (row == null || row.isSale()) && claimsStand(sql, ids, row != null);
            if (!stands || row == null || !row.isUnpaid()) {
                return new Standing(stands, null);
            }
            change.accept(table, ids);
            return new Standing(true, row);
        });
    }

    /**
     * It takes no lock. A payment goes on to lock its order, and a refund that has locked the order goes on to the claim,
     * so the two would deadlock. The exception is a MySQL transaction that is too old to see the reservation's claims.
     */
    private static boolean claimsStand(Statements sql, List<String> ids, boolean isReservation) {
        List<Boolean> standing = new ClaimTable(sql).standing(ids, false);
        if (standing.isEmpty() && isReservation && sql.inCallersTransaction() && sql.dialect() == Dialect.MYSQL) {
            standing = new ClaimTable(sql).standing(ids, true);
        }
        return standing.size() == ids.size() && !standing.contains(false);
    }

    @Override
    public <T> T inTransaction(Supplier<T> work) {
        return switch (caller.transaction(Deadline.NONE)) {
            // A transaction that has ended may still be bound to the thread, as in a listener. It must not be joined.
            case NONE -> inSpringTransaction(TransactionDefinition.PROPAGATION_REQUIRES_NEW, work);
            case OBSERVED -> inSpringTransaction(TransactionDefinition.PROPAGATION_REQUIRED, () -> allOrNothing(work));
            case UNOBSERVED -> allOrNothing(work);
        };
    }

    private <T> T inSpringTransaction(int propagation, Supplier<T> work) {
        TransactionTemplate transaction = new TransactionTemplate(manager.get());
        transaction.setPropagationBehavior(propagation);
        transaction.setTimeout(TRANSACTION_SECONDS);
        try {
            return Objects.requireNonNull(transaction.execute(status -> work.get()));
        } catch (CannotCreateTransactionException down) {
            throw GuardException.unavailable(down);
        }
    }

    /** The caller may catch a failure and commit all the same. */
    private <T> T allOrNothing(Supplier<T> work) {
        try (CallersTransaction.Loan loan = caller.borrow(Deadline.NONE)) {
            return Savepoints.behindOne(loan.connection(), work);
        } catch (SQLException e) {
            throw GuardException.unavailable(e);
        }
    }

    @Override
    public List<Cancelled> cancel(List<String> ids, Predicate<ReservationRow> test, Deadline deadline) {
        return transactions.write(deadline, sql -> {
            ReservationTable table = new ReservationTable(sql);
            List<String> firsts =
                    ids.stream().map(id -> CartIds.permitsOf(id).get(0)).toList();
            List<ReservationRow> rows = (firsts.size() == 1
                            ? table.lockIfPresent(firsts.get(0)).stream()
                            : table.lock(firsts).stream())
                    .filter(row -> row.isUnpaid() && test.test(row))
                    .toList();
            List<String> all = rows.stream()
                    .flatMap(row -> CartIds.permitsOf(row.id()).stream())
                    .toList();
            List<ReservationRow> lines = all.size() == rows.size() ? rows : table.lock(all);
            Map<String, List<Permit>> permits =
                    byReservation(lines.stream().map(ReservationRow::permit), permit -> permit);
            Map<String, List<Claim>> claims =
                    byReservation(new ClaimTable(sql).findAll(all, false).stream(), Claim::permit);
            table.setState(all, ReservationState.CANCELLED);
            return rows.stream()
                    .map(row -> new Cancelled(
                            row, permits.getOrDefault(row.id(), List.of()), claims.getOrDefault(row.id(), List.of())))
                    .toList();
        });
    }

    private static <T> Map<String, List<T>> byReservation(Stream<T> items, Function<T, Permit> permitOf) {
        return items.sorted(Comparator.comparing(permitOf.andThen(Permit::key)))
                .collect(Collectors.groupingBy(
                        item -> CartIds.whole(permitOf.apply(item).id())));
    }

    @Override
    public void postpone(ReservationRow row, Duration pause, Deadline deadline) {
        transactions.write(deadline, sql -> {
            ReservationTable table = new ReservationTable(sql);
            // Since it was read, it may have been extended, or put off by another node.
            Optional<ReservationRow> due = table.lock(row.permit().id()).filter(now -> now.isUnpaid() && now.overdue());
            due.ifPresent(now -> table.setDeadline(now.permit().id(), pause, now.failures() + 1));
            return due;
        });
    }

    /** For applications' tests, which cannot move the database's clock. */
    public void bringDeadlinesForward(String group, Duration time) {
        transactions.write(Deadline.NONE, sql -> {
            new ReservationTable(sql).bringDeadlinesForward(group, time);
            return time;
        });
    }

    /** It reads from the primary, because a replica that lags would delay the cancellations. */
    @Override
    public List<ReservationRow> overdue(String group, Set<String> exceptGates, int limit, Deadline deadline) {
        return transactions.read(deadline, sql -> {
            unswept.sweeping(sql);
            return new ReservationTable(sql).overdue(group, exceptGates, limit);
        });
    }

    @Override
    public Optional<String> groupBehindBy(Duration time, String exceptGroup, Deadline deadline) {
        return transactions.report(deadline, sql -> new ReservationTable(sql).otherGroupOverdueBy(time, exceptGroup));
    }

    @Override
    public Counts count(String group, Deadline deadline) {
        return transactions.report(deadline, sql -> new ReservationTable(sql).count(group));
    }

    @Override
    public List<String> failing(String group, int limit, Deadline deadline) {
        return transactions.report(
                deadline,
                sql -> new ReservationTable(sql)
                        .failing(group, limit).stream().map(ReservationRow::id).toList());
    }

    void deleteAllLeftovers() {
        transactions
                .read(Deadline.NONE, sql -> new ReservationTable(sql).gatesWithLeftovers())
                .forEach(this::deleteLeftovers);
    }

    /** Deletes a gate's paid and cancelled rows whose claims are gone, in many short transactions. */
    void deleteLeftovers(String key) {
        for (ReservationState state : List.of(ReservationState.PAID, ReservationState.CANCELLED)) {
            Optional<String> last = Optional.of("");
            while (last.isPresent()) {
                String after = last.get();
                last = transactions.write(
                        Deadline.NONE, sql -> new ReservationTable(sql).deleteSomeLeftovers(key, state, after));
            }
        }
    }
}
