package dev.guard.spring.gate.internal.jdbc;

import dev.guard.GuardException;
import dev.guard.gate.Audit;
import dev.guard.gate.Claim;
import dev.guard.gate.GateFilter;
import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.room.RoomLedger;
import dev.guard.gate.internal.sale.Books;
import dev.guard.gate.internal.sale.GateEditor;
import dev.guard.gate.internal.sale.GateReading;
import dev.guard.gate.internal.sale.GateReport;
import dev.guard.gate.internal.sale.GateWaits;
import dev.guard.gate.internal.sale.Ledger;
import dev.guard.gate.internal.sale.OrderLedger;
import dev.guard.internal.redis.Backend;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The ledger in SQL tables. */
public final class JdbcLedger implements Ledger {
    private final CallersTransaction caller;
    private final Transactions transactions;
    private final Counts counts;
    private final Bookkeeper books;
    private final GateEditor editor;
    private final JdbcReservationLedger reservations;
    private final UnknownKeys unknownKeys;
    private final Clock clock;

    public JdbcLedger(CallersTransaction caller, Schema schema, StockColumns stock, Backend backend, GateWaits waits) {
        this.caller = caller;
        this.transactions = new Transactions(caller, schema, backend.observer());
        this.counts = new Counts(stock);
        KeyClashes clashes = new KeyClashes();
        UnsweptReservations unswept = new UnsweptReservations(backend.clock());
        this.books = new Bookkeeper(transactions, caller, counts, waits, unswept, backend.clock());
        this.editor = new JdbcGateEditor(transactions, caller, books, counts, clashes, waits);
        this.reservations = new JdbcReservationLedger(transactions, caller, unswept);
        this.unknownKeys = new UnknownKeys(transactions, caller, schema, counts, clashes, backend.clock());
        this.clock = backend.clock();
    }

    @Override
    public Caller caller(Deadline deadline) {
        return caller.describe(deadline);
    }

    @Override
    public void afterTransaction(Completion action) {
        caller.afterTransaction(action);
    }

    @Override
    public Books books() {
        return books;
    }

    @Override
    public GateEditor editor() {
        return editor;
    }

    @Override
    public RoomLedger rooms() {
        return new JdbcRoomLedger(transactions, caller, counts);
    }

    @Override
    public OrderLedger orders() {
        return new JdbcOrderLedger(transactions);
    }

    public JdbcReservationLedger reservations() {
        return reservations;
    }

    @Override
    public Map<String, GateReading> readUnlocked(Set<String> keys, Deadline deadline) {
        return unknownKeys.read(keys, deadline);
    }

    @Override
    public boolean isStock(String key) {
        return counts.isStock(key);
    }

    @Override
    public Optional<GateRow> readLocked(String key, Deadline deadline) {
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            // Such a transaction cannot lock. The lease ends in a second, and then another buyer refreshes.
            throw GuardException.unavailable(null);
        }
        return transactions.write(deadline, sql -> counts.readLocked(sql, key));
    }

    @Override
    public List<GateRow> findAll(Collection<String> keys) {
        return query(sql -> counts.findAll(sql, keys));
    }

    @Override
    public List<String> closedBefore(Instant time, String afterKey, int limit) {
        return query(sql -> new GateTable(sql).closedBefore(time, afterKey, limit));
    }

    @Override
    public Optional<GateReport> report(String key) {
        return query(sql -> counts.report(sql, key));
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
        return query(sql -> new ClaimTable(sql).page(gate, afterPermitId, limit));
    }

    /**
     * Only a locking read is sure to find a sale. In a caller's transaction the lock would last, so there a plain read comes
     * first.
     */
    @Override
    public Optional<Claim> claim(String permitId, Deadline deadline) {
        List<String> id = List.of(permitId);
        boolean inTransaction = caller.transaction(deadline) != Transaction.NONE;
        Optional<Claim> seen = inTransaction
                ? saleIn(transactions.read(deadline, sql -> new ClaimTable(sql).find(id)), permitId)
                : Optional.empty();
        return seen.isPresent() || (inTransaction && TransactionSynchronizationManager.isCurrentTransactionReadOnly())
                ? seen
                : saleIn(
                        transactions.run(
                                Transactions.Access.SALES_ROWS, deadline, sql -> new ClaimTable(sql).lockSales(id)),
                        permitId);
    }

    private static Optional<Claim> saleIn(List<ClaimRow> claims, String permitId) {
        return claims.stream()
                .filter(claim -> claim.id().equals(permitId) && !claim.awaitsItsOrder())
                .map(ClaimRow::claim)
                .findFirst();
    }

    @Override
    public Optional<Audit> audit(String key) {
        return query(sql -> counts.audit(sql, key));
    }

    private <T> T query(Function<Statements, T> read) {
        return transactions.report(Deadline.NONE, read);
    }
}
