package dev.guard.spring.gate.internal.jdbc;

import dev.guard.internal.support.Causes;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Set;
import java.util.stream.Stream;

/** Reads failures by their SQL state, since drivers and frameworks do not agree on exception types. */
public final class SqlStates {
    /** PostgreSQL's for a cancelled statement and for a lock, MariaDB's for a statement, and H2's for a lock. */
    private static final Set<String> TIMEOUT_STATES = Set.of("57014", "55P03", "70100", "HYT00");

    private static final Set<String> MISSING_TABLE_STATES = Set.of("42P01", "42S02", "42S03", "42S04");

    /** MySQL's codes for a column that exists, an index that exists, and one of either that is gone. */
    private static final Set<Integer> MYSQL_ALTERED_BEFORE = Set.of(1060, 1061, 1091);

    private static final int MYSQL_LOCK_TIMEOUT = 1205;
    private static final int MYSQL_DEADLOCK = 1213;
    private static final int MARIADB_RECORD_CHANGED = 1020;

    private SqlStates() {}

    /** Class 08 is the standard's for connections, and 57P is PostgreSQL's for a server that shuts down. */
    public static boolean lostConnection(Throwable failure) {
        return statesOf(failure).anyMatch(state -> state.startsWith("08") || state.startsWith("57P"));
    }

    /** PostgreSQL's answer to every statement once an earlier one in the transaction has failed. */
    static boolean abortedTransaction(Throwable failure) {
        return statesOf(failure).anyMatch("25P02"::equals);
    }

    /** A statement's timeout, or the database's own for a lock. MySQL's drivers give these no state of their own. */
    static boolean timedOut(Throwable failure) {
        return causesOf(failure)
                .anyMatch(cause -> cause instanceof SQLTimeoutException
                        || TIMEOUT_STATES.contains(String.valueOf(cause.getSQLState()))
                        || cause.getErrorCode() == MYSQL_LOCK_TIMEOUT);
    }

    static boolean deadlockOnMySql(Throwable failure) {
        return causesOf(failure).anyMatch(cause -> cause.getErrorCode() == MYSQL_DEADLOCK);
    }

    /** MariaDB's refusal under {@link SnapshotIsolation}. */
    static boolean rowChangedSinceRead(Throwable failure) {
        return causesOf(failure).anyMatch(cause -> cause.getErrorCode() == MARIADB_RECORD_CHANGED);
    }

    /** MySQL's refusal of a change to a table that has been made already. */
    static boolean alteredBefore(Throwable failure) {
        return causesOf(failure).anyMatch(cause -> MYSQL_ALTERED_BEFORE.contains(cause.getErrorCode()));
    }

    /** ShardingSphere throws an unchecked exception of its own. */
    static boolean missingTable(Throwable failure) {
        return statesOf(failure).anyMatch(MISSING_TABLE_STATES::contains)
                || failure.getClass().getSimpleName().equals("TableNotFoundException");
    }

    private static Stream<String> statesOf(Throwable failure) {
        return causesOf(failure).flatMap(cause -> Stream.ofNullable(cause.getSQLState()));
    }

    private static Stream<SQLException> causesOf(Throwable failure) {
        return Causes.of(failure).filter(SQLException.class::isInstance).map(SQLException.class::cast);
    }
}
