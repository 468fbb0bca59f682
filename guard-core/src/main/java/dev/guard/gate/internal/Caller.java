package dev.guard.gate.internal;

/**
 * What the calling thread has open on the ledger's database.
 *
 * @param holdsConnection so it must not wait for anyone who needs another connection
 * @param mayShareCommit whether other buyers' sales would be safe in a commit of this thread's, and its own in theirs
 * @param reportsOutcome false in a transaction whose end Guard is not told of
 * @param hasWritten whether its transaction has changed the ledger already, so that a rollback may undo what it reads
 */
public record Caller(
        boolean inTransaction,
        boolean holdsConnection,
        boolean mayShareCommit,
        boolean reportsOutcome,
        boolean hasWritten) {}
