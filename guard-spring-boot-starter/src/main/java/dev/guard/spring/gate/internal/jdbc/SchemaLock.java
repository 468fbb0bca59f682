package dev.guard.spring.gate.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Set;
import javax.sql.DataSource;

/** Lets one node at a time migrate a database. Each kind of lock ends with its connection, so a node that dies frees it. */
final class SchemaLock {
    /** Any number that no application is likely to lock. It spells "guard". */
    private static final long POSTGRESQL_KEY = 0x6775617264L;

    /** H2's states for a table that another node has just created, and for a row that another node has. */
    private static final Set<String> H2_BUSY = Set.of("42S01", "HYT00", "90131");

    private SchemaLock() {}

    /** Runs the migration in a transaction, which on PostgreSQL makes all of it atomic. */
    static void holding(DataSource dataSource, Statements sql, Runnable migration) throws SQLException {
        switch (sql.dialect()) {
            case MYSQL -> onMySql(sql, migration);
            case POSTGRESQL -> onPostgresql(sql, migration);
            case H2 -> onH2(dataSource, sql, migration);
        }
    }

    private static void onMySql(Statements sql, Runnable migration) throws SQLException {
        String lock = "SELECT GET_LOCK('guard_schema', " + Statements.timeoutSeconds(sql.deadline()) + ")";
        if (!sql.list(lock, (row, index) -> row.getInt(1)).contains(1)) {
            throw new SQLTimeoutException("Another node has the lock guard_schema");
        }
        try {
            sql.inOwnTransaction(migration);
        } finally {
            sql.list("SELECT RELEASE_LOCK('guard_schema')", (row, index) -> index);
        }
    }

    /** The lock is the transaction's, since a pooler may give each transaction another session. */
    private static void onPostgresql(Statements sql, Runnable migration) throws SQLException {
        sql.inOwnTransaction(() -> {
            // At a stricter level, this node would not see what the one that it has waited for did.
            sql.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
            sql.list("SELECT pg_advisory_xact_lock(" + POSTGRESQL_KEY + ")", (row, index) -> index);
            migration.run();
        });
    }

    /**
     * H2 has no named locks, and each change of a table frees the session's row locks. So the nodes of a server compete
     * for an uncommitted row on a second connection. An embedded database has all its users in this JVM.
     */
    private static void onH2(DataSource dataSource, Statements sql, Runnable migration) throws SQLException {
        if (sql.isEmbedded()) {
            synchronized (SchemaLock.class) {
                sql.inOwnTransaction(migration);
            }
            return;
        }
        try (Connection second = Pool.connect(dataSource, sql.deadline())) {
            second.setAutoCommit(false);
            try {
                insertLockRow(second, sql);
                sql.inOwnTransaction(migration);
            } finally {
                second.rollback();
            }
        }
    }

    private static void insertLockRow(Connection connection, Statements sql) throws SQLException {
        while (true) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("CREATE GLOBAL TEMPORARY TABLE IF NOT EXISTS guard_schema (id INT PRIMARY KEY)");
                statement.execute("INSERT INTO guard_schema VALUES (1)");
                return;
            } catch (SQLException e) {
                if (!H2_BUSY.contains(String.valueOf(e.getSQLState()))
                        || sql.deadline().hasPassed()) {
                    throw e;
                }
            }
        }
    }
}
