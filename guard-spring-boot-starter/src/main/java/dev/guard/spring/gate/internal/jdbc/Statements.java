package dev.guard.spring.gate.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.gate.internal.Deadline;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.SqlParameterValue;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs the ledger's statements on one connection, through {@link JdbcTemplate}. They name the tables with no prefix. */
final class Statements implements AutoCloseable {
    /** How many rows one statement of a bulk change names. */
    static final int ROWS_AT_ONCE = 500;

    private static final Logger log = LoggerFactory.getLogger(Statements.class);
    private static final SQLExceptionTranslator TRANSLATOR = new SQLExceptionSubclassTranslator();

    /** Every column that may be null is a BIGINT. With no type, Spring would ask the database for it. */
    private static final SqlParameterValue NULL = new SqlParameterValue(Types.BIGINT, null);

    /** A deadline that is set five seconds ahead has a little less left by the first statement, which still gets five. */
    private static final long ROUNDING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Connection connection;
    private final DataSource thisConnection;
    private final JdbcTemplate jdbc;
    private final Tables tables;
    private final Dialect dialect;
    private final String hintForPrimary;
    private final boolean callersTransaction;
    private final Deadline deadline;
    private @Nullable String databaseId;

    Statements(Connection connection, boolean callersTransaction, Tables tables, Deadline deadline)
            throws SQLException {
        this.connection = connection;
        this.tables = tables;
        this.dialect = Dialect.of(connection, tables.dialect());
        this.hintForPrimary = Replicas.hintForPrimary(connection);
        this.callersTransaction = callersTransaction;
        this.deadline = deadline;
        this.thisConnection = new SingleConnectionDataSource(connection, false);
        this.jdbc = new JdbcTemplate(thisConnection);
        jdbc.setExceptionTranslator(TRANSLATOR);
        // The template uses a connection that is bound to the thread as it is: it neither closes nor enlists it.
        TransactionSynchronizationManager.bindResource(thisConnection, new ConnectionHolder(connection));
    }

    Dialect dialect() {
        return dialect;
    }

    /**
     * If so, a plain read may be out of date although the gate's row is locked. Under MySQL's REPEATABLE READ it shows
     * the moment of the transaction's first read, which in the ledger's own transactions comes after the lock.
     */
    boolean inCallersTransaction() {
        return callersTransaction;
    }

    Deadline deadline() {
        return deadline;
    }

    /**
     * Runs the work in a transaction on this connection. Spring's {@code TransactionTemplate} does not serve here: on a
     * broken connection it throws the rollback's failure in place of the statement's, and logs an error for each buyer.
     */
    <T> T inOwnTransaction(Supplier<T> work) throws SQLException {
        boolean autoCommit = connection.getAutoCommit();
        boolean committed = false;
        connection.setAutoCommit(false);
        try {
            T result = work.get();
            connection.commit();
            committed = true;
            return result;
        } finally {
            try {
                if (!committed) {
                    connection.rollback();
                }
                connection.setAutoCommit(autoCommit);
            } catch (SQLException broken) {
                log.debug("Could not reset a connection", broken);
            }
        }
    }

    void inOwnTransaction(Runnable work) throws SQLException {
        inOwnTransaction(() -> {
            work.run();
            return true;
        });
    }

    /** Empty if the query names a table that does not exist. Any other failure is thrown. */
    <T> Optional<T> unlessTableIsMissing(Supplier<T> query) {
        try {
            // On PostgreSQL, a statement that fails would end the whole transaction.
            return Optional.of(
                    dialect == Dialect.POSTGRESQL && !connection.getAutoCommit()
                            ? Savepoints.behindOne(connection, query)
                            : query.get());
        } catch (SQLException e) {
            throw translate(e);
        } catch (RuntimeException e) {
            if (SqlStates.missingTable(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** False if MySQL's catalogue lacks it. MariaDB's driver logs a warning for each query that fails, even on a first start. */
    boolean mayHaveTable(String table) {
        if (dialect != Dialect.MYSQL) {
            return true;
        }
        String name = tables.prefixed(table);
        int dot = name.indexOf('.');
        try (ResultSet found = connection
                .getMetaData()
                .getTables(
                        dot < 0 ? connection.getCatalog() : name.substring(0, dot),
                        null,
                        name.substring(dot + 1),
                        null)) {
            return found.next();
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** In lower case. */
    List<String> columnsOf(String table) {
        String query = tables.prefixed("SELECT * FROM " + table + " WHERE 1 = 0") + hintForPrimary;
        return Objects.requireNonNull(withTimeout().query(query, rows -> {
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                columns.add(rows.getMetaData().getColumnName(i).toLowerCase(Locale.ROOT));
            }
            return columns;
        }));
    }

    /** Whether this is an H2 database that runs inside the application. */
    boolean isEmbedded() {
        return dialect == Dialect.H2 && !databaseId().matches("jdbc:h2:(tcp|ssl):.*");
    }

    /** Tells the databases behind a routing DataSource apart. It may hold a password, so it is never logged. */
    String databaseId() {
        try {
            if (databaseId == null) {
                databaseId = connection.getMetaData().getURL() + " " + connection.getCatalog();
            }
            return databaseId;
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Runs a statement of any kind that has no parameters. */
    void execute(String statement) {
        withTimeout().execute(tables.prefixed(statement));
    }

    <T> List<T> list(String query, RowMapper<T> mapper, @Nullable Object... args) {
        return withTimeout().query(tables.prefixed(query) + hintForPrimary, mapper, parameters(args));
    }

    <T> Optional<T> first(String query, RowMapper<T> mapper, @Nullable Object... args) {
        return list(query, mapper, args).stream().findFirst();
    }

    int update(String command, @Nullable Object... args) {
        return withTimeout().update(tables.prefixed(command), parameters(args));
    }

    /** Runs a query for {@link #ROWS_AT_ONCE} keys at a time, in the keys' order. With no key it runs nothing. */
    <T> List<T> inParts(List<String> keys, Function<List<String>, List<T>> query) {
        return parts(keys).flatMap(part -> query.apply(part).stream()).toList();
    }

    void updateByKeys(String table, String assignments, String keyColumn, List<String> keys) {
        parts(keys)
                .forEach(part -> update(
                        "UPDATE " + table + dialect.byPrimaryKey() + " SET " + assignments + " WHERE " + keyColumn
                                + " IN " + marks(part.size()),
                        part.toArray()));
    }

    private static Stream<List<String>> parts(List<String> keys) {
        List<String> sorted = keys.stream().distinct().sorted().toList();
        return IntStream.iterate(0, from -> from < sorted.size(), from -> from + ROWS_AT_ONCE)
                .mapToObj(from -> sorted.subList(from, Math.min(from + ROWS_AT_ONCE, sorted.size())));
    }

    /** Runs an update that must change one row, because its condition was checked under the gate's lock. */
    void updateOne(String command, @Nullable Object... args) {
        updateExactly(1, command, args);
    }

    void updateExactly(int rows, String command, @Nullable Object... args) {
        if (update(command, args) != rows) {
            throw new IllegalStateException("The ledger changed under its lock, at: " + command);
        }
    }

    /** Inserts all the rows in one statement, which ends with the clause given. {@code values} is the SQL of one row. */
    int insert(String tableAndColumns, String values, List<List<Object>> rows, String clause) {
        if (rows.isEmpty()) {
            return 0;
        }
        return update(
                "INSERT INTO " + tableAndColumns + " VALUES "
                        + String.join(", ", Collections.nCopies(rows.size(), values)) + clause,
                rows.stream().flatMap(List::stream).toArray());
    }

    /**
     * Inserts rows whose keys are expected to be new.
     *
     * @throws DuplicateKeyException if one is not, which leaves the transaction usable, on PostgreSQL too
     */
    void insertNew(String tableAndColumns, String values, List<List<Object>> rows) {
        if (dialect != Dialect.POSTGRESQL) {
            insert(tableAndColumns, values, rows, "");
        } else if (insert(tableAndColumns, values, rows, " ON CONFLICT DO NOTHING") < rows.size()) {
            throw new DuplicateKeyException("A row of " + tableAndColumns + " exists");
        }
    }

    private JdbcTemplate withTimeout() {
        // H2 ignores the timeout while it waits for a lock, and would keep it for the connection's later statements.
        if (deadline.isSet() && dialect != Dialect.H2) {
            jdbc.setQueryTimeout(timeoutSeconds(deadline));
        }
        return jdbc;
    }

    /** JDBC counts in whole seconds, and takes zero for no timeout. */
    static int timeoutSeconds(Deadline deadline) {
        return (int) Math.max(1, TimeUnit.NANOSECONDS.toSeconds(deadline.nanosLeft() + ROUNDING_NANOS));
    }

    private Object[] parameters(@Nullable Object[] args) {
        Object[] parameters = new Object[args.length];
        for (int i = 0; i < args.length; i++) {
            Object arg = Objects.requireNonNullElse(args[i], NULL);
            // Sent as a string, the bytes of a VARBINARY key would depend on the connection's character set.
            parameters[i] = dialect == Dialect.MYSQL && arg instanceof String text ? text.getBytes(UTF_8) : arg;
        }
        return parameters;
    }

    String text(ResultSet row, String column) throws SQLException {
        return dialect == Dialect.MYSQL ? new String(row.getBytes(column), UTF_8) : row.getString(column);
    }

    @Override
    public void close() {
        TransactionSynchronizationManager.unbindResource(thisConnection);
    }

    /** A list of parameters, such as {@code (?, ?, ?)}. */
    static String marks(int count) {
        return "(" + "?, ".repeat(count - 1) + "?)";
    }

    static DataAccessException translate(SQLException e) {
        DataAccessException known = TRANSLATOR.translate("Guard's ledger", null, e);
        return known != null ? known : new UncategorizedSQLException("Guard's ledger", null, e);
    }
}
