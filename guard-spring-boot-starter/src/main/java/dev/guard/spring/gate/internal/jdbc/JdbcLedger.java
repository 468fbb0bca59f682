package dev.guard.spring.gate.internal.jdbc;

import dev.guard.GuardException;
import dev.guard.gate.Audit;
import dev.guard.gate.Claim;
import dev.guard.gate.GateFilter;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.room.RoomLedger;
import dev.guard.gate.internal.sale.GateReading;
import dev.guard.gate.internal.sale.GateReport;
import dev.guard.gate.internal.sale.Ledger;
import dev.guard.gate.internal.sale.MemberCounts;
import dev.guard.gate.internal.sale.PendingClaims;
import dev.guard.gate.internal.sale.PendingLedger;
import dev.guard.gate.internal.sale.Refund;
import dev.guard.gate.internal.sale.Sale;
import dev.guard.internal.redis.Backend;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The ledger in SQL tables. */
public final class JdbcLedger implements Ledger {
    private final CallersTransaction caller;
    private final Transactions transactions;
    private final PendingLedger pending;
    private final JdbcReservationLedger reservations;
    private final UnknownKeys unknownKeys;
    private final KeyClashes clashes = new KeyClashes();
    private final Clock clock;

    public JdbcLedger(CallersTransaction caller, Schema schema, Backend backend) {
        this.caller = caller;
        this.transactions = new Transactions(caller, schema, backend.observer());
        this.pending = new JdbcPendingLedger(transactions, backend.clock());
        this.reservations = new JdbcReservationLedger(transactions, caller, backend.clock());
        this.unknownKeys = new UnknownKeys(backend.clock());
        this.clock = backend.clock();
    }

    @Override
    public Caller caller(Deadline deadline) {
        return caller.describe(deadline);
    }

    @Override
    public void afterTransaction(Completion action) {
        if (caller.isObserved()) {
            TransactionEnd.register(() -> {}, action);
        } else {
            action.run(true);
        }
    }

    @Override
    public Sale sell(Permit permit, Deadline deadline) {
        SaleWriter writer = new SaleWriter(clock.millis());
        return transactions.writeRepeatably(deadline, sql -> writer.sell(sql, List.of(permit)));
    }

    @Override
    public Sale sellBeforeCommit(Permit permit, Deadline deadline) {
        SaleWriter writer = new SaleWriter(clock.millis());
        return transactions.writeBeforeCommit(deadline, sql -> writer.sell(sql, List.of(permit)));
    }

    @Override
    public List<Sale> sellAll(List<Permit> permits, Deadline deadline) {
        SaleWriter writer = new SaleWriter(clock.millis());
        return transactions.writeRepeatably(deadline, sql -> writer.sellAll(sql, permits));
    }

    @Override
    public PendingLedger pending() {
        return pending;
    }

    @Override
    public RoomLedger rooms() {
        return new JdbcRoomLedger(transactions, caller);
    }

    public JdbcReservationLedger reservations() {
        return reservations;
    }

    @Override
    public Optional<Sale> sellAndCommit(String key, List<Permit> permits, Deadline deadline) {
        SaleWriter writer = new SaleWriter(clock.millis());
        return transactions.writeRepeatably(
                deadline,
                sql -> sql.inCallersTransaction() ? Optional.empty() : Optional.of(writer.sell(sql, permits)));
    }

    /** It is apart from the refund: under snapshot isolation, a transaction that has read could not lock the gate's row. */
    @Override
    public List<Claim> claimsToRefund(List<String> permitIds, Deadline deadline) {
        List<Claim> seen = transactions.report(deadline, sql -> new ClaimTable(sql).findAllUnlessPending(permitIds));
        return seen.size() == permitIds.size()
                ? seen
                : transactions.write(
                        deadline,
                        sql -> new ClaimTable(sql)
                                .findAll(permitIds, true).stream()
                                        .filter(claim -> !isPending(sql, claim.permit()))
                                        .toList());
    }

    private static boolean isPending(Statements sql, Permit permit) {
        return PendingClaims.isPossibleFor(permit) && new PendingRows(sql).isPending(permit.id());
    }

    @Override
    public List<Refund> refund(List<Permit> permits, Deadline deadline, Consumer<String> beforeLockingGate) {
        return transactions.write(deadline, sql -> RefundWriter.run(sql, permits, beforeLockingGate));
    }

    @Override
    public Optional<GateReading> readUnlocked(String key, Deadline deadline) {
        if (unknownKeys.inFlood() && transactions.report(deadline, sql -> unknownKeys.rulesOut(sql, key))) {
            return Optional.empty();
        }
        return transactions.read(deadline, sql -> {
            Optional<GateReading> row = new GateTable(sql).read(key);
            row.ifPresentOrElse(found -> clashes.seen(sql, found.row()), () -> unknownKeys.missed(sql));
            return row;
        });
    }

    @Override
    public Optional<GateRow> readLocked(String key, Deadline deadline) {
        if (caller.isObserved() && TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            // Such a transaction cannot lock. The lease ends in a second, and then another buyer refreshes.
            throw GuardException.unavailable(null);
        }
        return transactions.write(deadline, sql -> new GateTable(sql).lock(key));
    }

    @Override
    public boolean create(GateRow row) {
        AtomicBoolean lostRace = new AtomicBoolean();
        return transactions.write(Deadline.NONE, sql -> {
            GateTable gates = new GateTable(sql);
            // A plain read may show a gate that has been deleted since, and a lock on a missing row can deadlock.
            if (lostRace.get()
                    || (gates.find(row.key()).isPresent()
                            && gates.lock(row.key()).isPresent())) {
                return false;
            }
            try {
                gates.insert(row);
            } catch (DuplicateKeyException e) {
                lostRace.set(true);
                throw e;
            }
            clashes.seen(sql, row);
            return true;
        });
    }

    @Override
    public Optional<GateRow> change(String key, UnaryOperator<GateRow> change, Deadline deadline) {
        return transactions.write(
                deadline, sql -> new GateTable(sql).lockWithRoom(key).map(old -> replace(sql, old, change.apply(old))));
    }

    @Override
    public Optional<GateRow> changeByReading(String key, Function<GateReading, GateRow> change) {
        return transactions.write(Deadline.NONE, sql -> {
            GateTable gates = new GateTable(sql);
            // No claim becomes pending while the row is locked.
            return gates.lockWithRoom(key).map(old -> {
                long pending = gates.read(key).map(GateReading::pending).orElse(0L);
                return replace(sql, old, change.apply(new GateReading(old, pending, false)));
            });
        });
    }

    private static GateRow replace(Statements sql, GateRow old, GateRow row) {
        if (row.equals(old)) {
            return old;
        }
        new GateTable(sql).replace(old, row);
        if (row.epoch() != old.epoch()) {
            new PendingRows(sql).voidPending(row.key());
        }
        switch (MemberCounts.afterChange(old, row)) {
            case CLEAR -> new MemberTable(sql, old).clear();
            case COUNT_FROM_CLAIMS -> new MemberTable(sql, row).countClaims();
            case KEEP -> {}
        }
        return row;
    }

    @Override
    public boolean delete(String key, @Nullable Instant ifClosedBefore) {
        Optional<List<ClaimTable.Run>> claimsLeft = transactions.write(
                Deadline.NONE,
                sql -> new GateTable(sql)
                        .lock(key)
                        .filter(gate -> ifClosedBefore == null || gate.closedBefore(ifClosedBefore))
                        .map(gate -> delete(sql, gate)));
        claimsLeft.ifPresent(runs -> {
            runs.forEach(this::deleteClaims);
            reservations.deleteLeftovers(key);
        });
        return claimsLeft.isPresent();
    }

    /** Returns the runs whose claims are left to delete. With their gate gone they count for nothing. */
    private static List<ClaimTable.Run> delete(Statements sql, GateRow gate) {
        if (gate.countsMembers()) {
            new MemberTable(sql, gate).clear();
        }
        new GateTable(sql).delete(gate);
        new PendingRows(sql).voidPending(gate.key());
        if (sql.inCallersTransaction()) {
            new ClaimTable(sql).deleteAll(gate.key());
            return List.of();
        }
        return new ClaimTable(sql).runsOf(gate.key());
    }

    @Override
    public void purgeClaims(Instant before) {
        transactions
                .read(Deadline.NONE, sql -> new ClaimTable(sql).pastRuns(before))
                .forEach(this::deleteClaims);
        reservations.deleteAllLeftovers();
    }

    /** In many short transactions, since a long one would hold up the buyers at other gates. */
    private void deleteClaims(ClaimTable.Run run) {
        Optional<String> last = Optional.of("");
        while (last.isPresent()) {
            String after = last.get();
            last = transactions.write(Deadline.NONE, sql -> new ClaimTable(sql).deleteSome(run, after));
        }
    }

    @Override
    public List<GateReading> findAll(Collection<String> keys) {
        return query(sql -> new GateTable(sql).readAll(keys));
    }

    @Override
    public List<String> closedBefore(Instant time, String afterKey, int limit) {
        return query(sql -> new GateTable(sql).closedBefore(time, afterKey, limit));
    }

    @Override
    public Optional<GateReport> report(String key) {
        return query(sql -> new GateQueries(sql).report(key));
    }

    @Override
    public List<GateReport> list(GateFilter filter, String afterKey, int limit) {
        return query(sql -> new GateQueries(sql).page(filter, clock.millis(), afterKey, limit));
    }

    @Override
    public long count(GateFilter filter) {
        return query(sql -> new GateQueries(sql).count(filter, clock.millis()));
    }

    @Override
    public List<Claim> claims(GateRow gate, String afterPermitId, int limit) {
        return query(sql -> new ClaimTable(sql)
                .pageUnlessPending(new ClaimTable.Run(gate.key(), gate.epoch()), afterPermitId, limit));
    }

    @Override
    public Optional<Claim> claim(String permitId) {
        return transactions
                .read(Deadline.NONE, sql -> new ClaimTable(sql).findAllUnlessPending(List.of(permitId)))
                .stream()
                .findFirst();
    }

    @Override
    public Optional<Audit> audit(String key) {
        return query(sql -> new ClaimTable(sql).audit(key));
    }

    private <T> T query(Function<Statements, T> read) {
        return transactions.report(Deadline.NONE, read);
    }
}
