package dev.guard.spring.gate.internal.jdbc;

import dev.guard.GuardException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;

/** Decides what a failure of the ledger means to its caller, and logs outages without flooding the log. */
final class LedgerFailures {
    private static final Logger log = LoggerFactory.getLogger(LedgerFailures.class);
    private static final long TIMEOUT_LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final AtomicBoolean down = new AtomicBoolean();
    private final AtomicLong nextTimeoutLog = new AtomicLong(System.nanoTime());

    void succeeded() {
        if (down.get() && down.getAndSet(false)) {
            log.info("The gates' database is back");
        }
    }

    /** A wrong schema is no outage. A deadlock or an earlier failure in the caller's transaction is the caller's to retry. */
    RuntimeException explain(DataAccessException failure, boolean inCallersTransaction) {
        String cause = failure.getMostSpecificCause().toString();
        if (SqlStates.timedOut(failure)) {
            logTimeout(cause);
            return GuardException.unavailable(failure);
        }
        if (SqlStates.missingTable(failure)) {
            return new InvalidDataAccessResourceUsageException(
                    "The database that this call was routed to lacks the gate's tables: " + cause
                            + ". If the DataSource"
                            + " routes, by @DS or by tenant, create the tables in each database that takes orders.",
                    failure);
        }
        if (failure instanceof InvalidDataAccessResourceUsageException) {
            return new InvalidDataAccessResourceUsageException(
                    "The database rejected the gate's SQL: " + cause, failure);
        }
        if (failure instanceof DataIntegrityViolationException
                || SqlStates.abortedTransaction(failure)
                || (inCallersTransaction && failure instanceof ConcurrencyFailureException)) {
            return failure;
        }
        // An interrupt can close a virtual thread's connection, which says nothing about the database.
        if (!Thread.currentThread().isInterrupted() && !down.getAndSet(true)) {
            log.warn("The gates' database is unavailable: {}", cause);
        }
        return GuardException.unavailable(failure);
    }

    /** For a deadlock that the application may be unable to avoid. The log shows those that it could. */
    GuardException askForRetry(ConcurrencyFailureException lost) {
        log.warn(
                "The database rolled back a transaction that waited for a sale or an order's id: {}",
                lost.getMostSpecificCause().toString());
        return GuardException.unavailable(lost);
    }

    private void logTimeout(String cause) {
        long now = System.nanoTime();
        long due = nextTimeoutLog.get();
        if (now - due >= 0 && nextTimeoutLog.compareAndSet(due, now + TIMEOUT_LOG_INTERVAL_NANOS)) {
            log.warn(
                    "A wait for the gates' database timed out. Look for a long transaction that locks a gate's row: {}",
                    cause);
        }
    }
}
