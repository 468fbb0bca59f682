package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.internal.Deadline;
import dev.guard.internal.support.Observer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/**
 * Makes the ledger's work atomic: behind a savepoint in the caller's transaction, or else in one of its own. A write
 * that meets a duplicate key is undone and run again.
 */
final class Transactions {
    private static final int MAX_TRIES = 10;

    /** The caller keeps its own connection and its locks meanwhile, so these waits are short. */
    private static final Duration SECOND_CONNECTION_WAIT = Duration.ofSeconds(1);

    private static final Duration SECOND_CONNECTION_WORK = Duration.ofSeconds(3);

    enum Access {
        /** A read for a report. Outside a caller's transaction it runs in auto-commit. */
        REPORT,
        /** A read that decides something. It runs in a transaction, which proxies send to the primary. */
        READ,
        WRITE,
        /** A write that recognises its own earlier effect, so it may run again after a commit whose answer was lost. */
        REPEATABLE_WRITE,
        /** A repeatable write that locks a sale's own rows, and no gate. */
        SALES_ROWS,
        /** A repeatable write of one row of {@link OrderTable}. It has no half to undo, so it needs no savepoint. */
        ORDERS_ROW,
        /** A write just before the caller's commit. If it fails the caller rolls back, so it needs no savepoint. */
        LAST_WRITE,
        /** A last write to rows that nobody else has changed, so that {@link SnapshotIsolation} cannot object. */
        LAST_WRITE_OF_OWN_ROWS;

        /** Nothing can undo a part of such a write, so it must not run twice. */
        boolean isLast() {
            return this == LAST_WRITE || this == LAST_WRITE_OF_OWN_ROWS;
        }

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

    boolean hasSnapshotIsolation(Statements sql) {
        return snapshotIsolation.isOn(sql);
    }

    /** For any work that takes locks. */
    <T> T write(Deadline deadline, Function<Statements, T> work) {
        return run(Access.WRITE, deadline, work);
    }

    /** Runs the work beside the caller's transaction, in one of its own. Empty if the pool has no connection to spare. */
    <T> Optional<T> onSecondConnection(Function<Statements, T> work) {
        try (CallersTransaction.Loan loan = caller.borrowSecond(Deadline.after(SECOND_CONNECTION_WAIT))) {
            return loan == null
                    ? Optional.empty()
                    : Optional.of(attempt(loan, Access.WRITE, Deadline.after(SECOND_CONNECTION_WORK), work));
        } catch (SQLException e) {
            throw Statements.translate(e);
        }
    }

    <T> T run(Access access, Deadline ownDeadline, Function<Statements, T> work) {
        Deadline deadline = ownDeadline.orEarlier(caller.deadline());
        for (int tries = 1; ; tries++) {
            long start = System.nanoTime();
            CallersTransaction.Loan loan = borrow(deadline, start);
            boolean joined = loan.inCallersTransaction();
            DataAccessException failure;
            try (loan) {
                if (joined && access == Access.ORDERS_ROW) {
                    CallersTransaction.requireWritable();
                } else if (joined && access.writes()) {
                    caller.beforeWriting(loan, access != Access.SALES_ROWS);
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
            boolean retry = (duplicate && !access.isLast())
                    || (!joined && !deadline.hasPassed() && mayCureItself(failure, access));
            if (!retry || tries == MAX_TRIES) {
                RuntimeException explained = failures.explain(failure, joined);
                throw joined && explained instanceof ConcurrencyFailureException lost
                        ? afterLostRace(lost, access)
                        : explained;
            }
        }
    }

    /**
     * A deadlock on MySQL undoes the whole transaction, and the next statement begins another. A caller who went on would commit
     * half of its work. No order of locks avoids one in a wait for an id (see {@link PermitRows}), so that one asks for a retry.
     */
    private RuntimeException afterLostRace(ConcurrencyFailureException lost, Access access) {
        if (access != Access.ORDERS_ROW && !SqlStates.deadlockOnMySql(lost)) {
            return lost;
        }
        caller.forbidCommit();
        boolean waitedForAnId = access == Access.ORDERS_ROW || access == Access.SALES_ROWS;
        return waitedForAnId && caller.isObserved() ? failures.askForRetry(lost) : lost;
    }

    private CallersTransaction.Loan borrow(Deadline deadline, long start) {
        try {
            return caller.borrow(deadline);
        } catch (SQLException e) {
            observer.storeCalled("sql", System.nanoTime() - start, true);
            throw failures.explain(new CannotGetJdbcConnectionException("No connection", e), false);
        }
    }

    private static boolean mayCureItself(DataAccessException failure, Access access) {
        if (SqlStates.timedOut(failure) || Thread.currentThread().isInterrupted()) {
            return false;
        }
        return failure instanceof ConcurrencyFailureException
                || SqlStates.rowChangedSinceRead(failure)
                || ((access == Access.REPEATABLE_WRITE || access == Access.SALES_ROWS || access == Access.ORDERS_ROW)
                        && SqlStates.lostConnection(failure));
    }

    private <T> T attempt(CallersTransaction.Loan loan, Access access, Deadline deadline, Function<Statements, T> work)
            throws SQLException {
        Connection connection = loan.connection();
        try (SocketTimeout unused = new SocketTimeout(connection, deadline)) {
            Statements sql = new Statements(connection, loan.inCallersTransaction(), schema.tables(), deadline);
            if (!schema.isChecked(sql)) {
                checkSchema(sql);
            }
            Supplier<T> statements = () -> work.apply(sql);
            if (loan.inCallersTransaction()) {
                return switch (access) {
                    case REPORT, READ, LAST_WRITE_OF_OWN_ROWS -> statements.get();
                    case LAST_WRITE, ORDERS_ROW -> snapshotIsolation.offDuring(sql, statements);
                    case WRITE, REPEATABLE_WRITE, SALES_ROWS ->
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
