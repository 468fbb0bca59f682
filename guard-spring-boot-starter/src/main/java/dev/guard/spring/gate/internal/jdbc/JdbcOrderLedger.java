package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.sale.OrderLedger;
import dev.guard.spring.gate.internal.jdbc.Transactions.Access;
import java.util.List;
import java.util.Optional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The application's ids, as rows of {@link OrderTable}. */
record JdbcOrderLedger(Transactions transactions) implements OrderLedger {
    @Override
    public boolean take(String id, List<String> permitIds, Deadline deadline) {
        List<OrderTable.Row> row = List.of(OrderTable.Row.of(id, permitIds));
        return transactions
                .run(Access.ORDERS_ROW, deadline, sql -> new OrderTable(sql).take(row))
                .isEmpty();
    }

    @Override
    public boolean hasLost(String id, List<String> permitIds, Deadline deadline) {
        Optional<OrderTable.Row> own = Optional.of(OrderTable.Row.of(id, permitIds));
        // On PostgreSQL, a transaction that has failed cannot go on.
        return transactions.read(
                deadline, sql -> sql.dialect() != Dialect.POSTGRESQL && !own.equals(new OrderTable(sql).find(id)));
    }

    @Override
    public void free(String id, List<String> permitIds, Deadline deadline) {
        transactions.run(
                Access.ORDERS_ROW, deadline, sql -> new OrderTable(sql).free(OrderTable.Row.of(id, permitIds)));
    }

    @Override
    public Optional<String> firstPermit(String id, Deadline deadline) {
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return firstPermitUnlocked(id, deadline);
        }
        return transactions
                .run(Access.ORDERS_ROW, deadline, sql -> new OrderTable(sql).findLatest(id))
                .map(OrderTable.Row::permitId);
    }

    @Override
    public Optional<String> firstPermitUnlocked(String id, Deadline deadline) {
        return transactions.read(deadline, sql -> new OrderTable(sql).find(id)).map(OrderTable.Row::permitId);
    }
}
