package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.internal.Deadline;
import dev.guard.internal.support.Observer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Makes the ledger's work atomic: behind a savepoint in the caller's transaction, or else in one of its own. A write
 * that meets a duplicate key is undone and run again.
 */
final class Transactions {
    private static final int MAX_TRIES = 10;

    private enum Access {
        /** A read for a report. Outside a caller's transaction it runs in auto-commit. */
        REPORT,
        /** A read that decides something. It runs in a transaction, which proxies send to the primary. */
        READ,
        WRITE,
        /** A write that recognises its own earlier effect, so it may run again after a commit whose answer was lost. */
        REPEATABLE_WRITE,
        /** A write just before the caller's commit. If it fails the caller rolls back, so it needs no savepoint. */
        LAST_WRITE,
        /** A last write of one statement, to a row that is the caller's own. */
        LAST_STATEMENT;

        boolean writes() {
            return this != REPORT && this != READ;
        }
    }

    private final CallersTransaction caller;
    private final Observer observer;
    private final Schema schema;
    private final SnapshotIsolation snapshotIsolation = new SnapshotIsolation();
    private final LedgerFailures failures = new LedgerFailures();

    Transactions(CallersTransaction caller, Schema schema, Observer observer) {
        this.schema = schema;
        this.caller = caller;
        this.observer = observer;
    }

    <T> T report(Deadline deadline, Function<Statements, T> work) {
        return run(Access.REPORT, deadline, work);
    }

    <T> T read(Deadline deadline, Function<Statements, T> work) {
        return run(Access.READ, deadline, work);
    }

    /** For any work that takes locks. */
    <T> T write(Deadline deadline, Function<Statements, T> work) {
        return run(Access.WRITE, deadline, work);
    }

    <T> T writeRepeatably(Deadline deadline, Function<Statements, T> work) {
        return run(Access.REPEATABLE_WRITE, deadline, work);
    }

    /** Nothing is undone after a duplicate key, so the work must have written nothing that matters by then. */
    <T> T writeBeforeCommit(Deadline deadline, Function<Statements, T> work) {
        return run(Access.LAST_WRITE, deadline, work);
    }

    /** Under snapshot isolation, meeting a row that a sweep has deleted would abort the order. Guarding against that takes statements. */
    <T> T writeOwnRowBeforeCommit(boolean mayBeSwept, Deadline deadline, Function<Statements, T> work) {
        return run(mayBeSwept ? Access.LAST_WRITE : Access.LAST_STATEMENT, deadline, work);
    }

    private <T> T run(Access access, Deadline ownDeadline, Function<Statements, T> work) {
        Deadline deadline = ownDeadline.orEarlier(caller.deadline());
        for (int tries = 1; ; tries++) {
            long start = System.nanoTime();
            CallersTransaction.Loan loan = borrow(deadline, start);
            boolean joined = loan.inCallersTransaction();
            DataAccessException failure;
            try (loan) {
                if (joined && access.writes()) {
                    prepareCallersTransaction(loan);
                }
                try {
                    T result = attempt(loan, access, deadline, work);
                    observer.storeCalled("sql", System.nanoTime() - start, false);
                    failures.succeeded();
                    return result;
                } catch (SQLException e) {
                    failure = Statements.translate(e);
                } catch (DataAccessException e) {
                    failure = e;
                }
            }
            boolean duplicate = failure instanceof DuplicateKeyException;
            observer.storeCalled("sql", System.nanoTime() - start, !duplicate);
            // A duplicate key is an answer and no wait, so it earns another try even after the deadline.
            boolean retry = duplicate || (!joined && !deadline.hasPassed() && mayCureItself(failure, access));
            if (!retry || tries == MAX_TRIES) {
                throw failures.explain(failure, joined);
            }
        }
    }

    private CallersTransaction.Loan borrow(Deadline deadline, long start) {
        try {
            return caller.borrow(deadline);
        } catch (SQLException e) {
            observer.storeCalled("sql", System.nanoTime() - start, true);
            throw failures.explain(new CannotGetJdbcConnectionException("No connection", e), false);
        }
    }

    private void prepareCallersTransaction(CallersTransaction.Loan loan) {
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalStateException("A gate cannot be written in a read-only transaction");
        }
        caller.beforeWriting(loan);
    }

    private static boolean mayCureItself(DataAccessException failure, Access access) {
        if (SqlStates.timedOut(failure) || Thread.currentThread().isInterrupted()) {
            return false;
        }
        return failure instanceof ConcurrencyFailureException
                || SqlStates.rowChangedSinceRead(failure)
                || (access == Access.REPEATABLE_WRITE && SqlStates.lostConnection(failure));
    }

    private <T> T attempt(CallersTransaction.Loan loan, Access access, Deadline deadline, Function<Statements, T> work)
            throws SQLException {
        Connection connection = loan.connection();
        try (SocketTimeout unused = new SocketTimeout(connection, deadline);
                Statements sql = new Statements(connection, loan.inCallersTransaction(), schema.tables(), deadline)) {
            if (!schema.isChecked(sql)) {
                checkSchema(sql);
            }
            Supplier<T> statements = () -> work.apply(sql);
            if (loan.inCallersTransaction()) {
                return switch (access) {
                    case REPORT, READ, LAST_STATEMENT -> statements.get();
                    case LAST_WRITE -> snapshotIsolation.offDuring(sql, statements);
                    case WRITE, REPEATABLE_WRITE ->
                        Savepoints.behindOne(connection, () -> snapshotIsolation.offDuring(sql, statements));
                };
            }
            return access == Access.REPORT && connection.getAutoCommit()
                    ? statements.get()
                    : sql.inOwnTransaction(statements);
        }
    }

    /** Apart from the work's own transaction, whose first read must come after its lock. */
    private void checkSchema(Statements sql) throws SQLException {
        if (sql.inCallersTransaction()) {
            schema.check(sql);
        } else {
            sql.inOwnTransaction(() -> schema.check(sql));
        }
    }
}
