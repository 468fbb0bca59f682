package dev.guard.spring.gate.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Undoes work that fails, and leaves the rest of its transaction as it was. */
final class Savepoints {

    private static final AtomicLong savepoints = new AtomicLong();

    private Savepoints() {}

    static <T> T behindOne(Connection connection, Supplier<T> work) throws SQLException {
        // It has a name because some of the names that ShardingSphere makes up are not valid in MySQL.
        Savepoint savepoint = connection.setSavepoint("guard_" + savepoints.incrementAndGet());
        try {
            T result = work.get();
            connection.releaseSavepoint(savepoint);
            return result;
        } catch (RuntimeException | Error e) {
            try {
                connection.rollback(savepoint);
            } catch (SQLException gone) {
                e.addSuppressed(gone);
            }
            throw e;
        }
    }
}
