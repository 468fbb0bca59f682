package dev.guard.spring.gate.internal.jdbc;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Reads failures by their SQL state, since drivers and frameworks do not agree on exception types. */
public final class SqlStates {
    private static final int MAX_CAUSES = 20;

    /** PostgreSQL's for a cancelled statement and for a lock, MariaDB's for a statement, and H2's for a lock. */
    private static final Set<String> TIMEOUT_STATES = Set.of("57014", "55P03", "70100", "HYT00");

    private static final Set<String> MISSING_TABLE_STATES = Set.of("42P01", "42S02", "42S03", "42S04");
    private static final int MYSQL_LOCK_TIMEOUT = 1205;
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

    /** MariaDB's refusal under {@link SnapshotIsolation}. */
    static boolean rowChangedSinceRead(Throwable failure) {
        return causesOf(failure).anyMatch(cause -> cause.getErrorCode() == MARIADB_RECORD_CHANGED);
    }

    /** Class 42 is the standard's for a name that is unknown, or that the user may not use. */
    static boolean unknownOrForbidden(Throwable failure) {
        return statesOf(failure).anyMatch(state -> state.startsWith("42"));
    }

    static boolean missingTable(Throwable failure) {
        return statesOf(failure).anyMatch(MISSING_TABLE_STATES::contains);
    }

    private static Stream<String> statesOf(Throwable failure) {
        return causesOf(failure).flatMap(cause -> Stream.ofNullable(cause.getSQLState()));
    }

    private static Stream<SQLException> causesOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast);
    }
}
