package dev.guard.spring.gate.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.spring.internal.SetupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ScriptException;
import org.springframework.jdbc.datasource.init.ScriptUtils;

/** Checks the ledger's tables at start-up, and creates them if it may. */
public final class Schema {
    /** When Guard creates missing tables. */
    public enum Initialize {
        /** Only in an H2 database that runs inside the application. */
        EMBEDDED,
        /** In any database. */
        ALWAYS,
        /** The application's migrations create them. */
        NEVER
    }

    private static final Logger log = LoggerFactory.getLogger(Schema.class);
    private static final List<String> TABLES = List.of("sk_token", "sk_token_member", "sk_token_claim");

    /** Nodes that start together may collide once on each table. */
    private static final int MAX_TRIES = TABLES.size() + 1;

    private final Connection connection;
    private final Tables tables;
    private final String tablePrefix;
    private final Dialect dialect;

    private Schema(Connection connection, Tables tables) throws SQLException {
        this.tables = tables;
        this.connection = connection;
        this.tablePrefix = tables.prefix();
        this.dialect = Dialect.of(connection, tables.dialect());
    }

    /** Returns what it has learned of the database. */
    public static Migrations prepare(DataSource dataSource, Tables tables, Initialize mode) {
        Migrations migrations = new Migrations();
        try (Connection connection = dataSource.getConnection()) {
            connection.setAutoCommit(true);
            Schema schema = new Schema(connection, tables);
            schema.prepare(mode);
            schema.migrate(mode, 2, ReservationTable.NAME);
            schema.migrate(mode, 3, RoomTable.NAME);
            migrations.note(
                    Statements.databaseId(connection),
                    schema.dialect,
                    !schema.columnsOf(ReservationTable.NAME).isEmpty());
        } catch (SQLException e) {
            if (mode == Initialize.ALWAYS) {
                throw new SetupException(
                        "Guard cannot reach the database to create its tables: " + e.getMessage(),
                        "Start the database, or check spring.datasource.*.",
                        e);
            }
            log.warn("Could not check the gates' tables: {}", e.toString());
        }
        return migrations;
    }

    private void prepare(Initialize mode) throws SQLException {
        if (mode == Initialize.ALWAYS && dialect == Dialect.MYSQL && !catalogueLists("sk_token")) {
            create(dialect.schemaFile());
        }
        refuseForeignTable();
        List<String> missing = new ArrayList<>();
        for (String table : TABLES) {
            if (columnsOf(table).isEmpty()) {
                missing.add(tablePrefix + table);
            }
        }
        if (missing.isEmpty()) {
            return;
        }
        if (!mayCreate(mode)) {
            throw new SetupException(
                    "The gate's tables " + missing + " do not exist, or may not be read.",
                    "Set guard.jdbc.initialize-schema=always, or run " + dialect.schemaFile()
                            + " from the starter's jar with your migration tool.");
        }
        create(dialect.schemaFile());
    }

    /** The gate sells without the later tables, so an application whose user may not create them still starts. */
    private void migrate(Initialize mode, int number, String table) throws SQLException {
        if (!mayCreate(mode)
                || (dialect == Dialect.MYSQL
                        ? catalogueLists(table)
                        : !columnsOf(table).isEmpty())) {
            return;
        }
        try {
            create(dialect.migrationFile(number));
        } catch (SetupException e) {
            log.warn(e.getMessage());
        }
    }

    private boolean mayCreate(Initialize mode) throws SQLException {
        return mode == Initialize.ALWAYS || (mode == Initialize.EMBEDDED && isEmbedded());
    }

    /** MariaDB's driver logs a warning for each query that fails, so a first start must not probe with one. */
    private boolean catalogueLists(String table) throws SQLException {
        int dot = tablePrefix.indexOf('.');
        try (PreparedStatement query = connection.prepareStatement("SELECT 1 FROM information_schema.tables"
                + " WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?")) {
            query.setString(1, dot < 0 ? null : tablePrefix.substring(0, dot));
            query.setString(2, tablePrefix.substring(dot + 1) + table);
            try (ResultSet rows = query.executeQuery()) {
                return rows.next();
            }
        }
    }

    private boolean isEmbedded() throws SQLException {
        return dialect == Dialect.H2 && !connection.getMetaData().getURL().matches("jdbc:h2:(tcp|ssl):.*");
    }

    private void refuseForeignTable() throws SQLException {
        List<String> columns = columnsOf("sk_token");
        if (!columns.isEmpty() && !columns.contains("gate_key")) {
            throw new SetupException(
                    "The table " + tablePrefix + "sk_token exists, but is not Guard's: its columns are " + columns
                            + ".",
                    "Set guard.jdbc.table-prefix=guard_ to give Guard tables of its own. To carry the old rows over as"
                            + " date:train_code gates, then run " + dialect.importFile() + " from the starter's jar.");
        }
    }

    /** Empty if there is no such table. A query finds it exactly as the ledger's will, whatever the search path. */
    private List<String> columnsOf(String table) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT * FROM " + tablePrefix + table + " WHERE 1 = 0"
                        + Replicas.hintForPrimary(connection))) {
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                columns.add(rows.getMetaData().getColumnName(i).toLowerCase(Locale.ROOT));
            }
            return columns;
        } catch (SQLException e) {
            if (SqlStates.lostConnection(e)) {
                throw e;
            }
            return List.of();
        }
    }

    private void create(String file) {
        ByteArrayResource script = new ByteArrayResource(script(file).getBytes(UTF_8), file);
        for (int tries = 1; ; tries++) {
            try {
                ScriptUtils.executeSqlScript(connection, script);
                return;
            } catch (ScriptException e) {
                if (tries == MAX_TRIES) {
                    throw new SetupException(
                            "Guard could not create its tables: "
                                    + e.getMostSpecificCause().getMessage(),
                            "Run " + file + " from the starter's jar as a user who may create tables.",
                            e);
                }
            }
        }
    }

    private String script(String file) {
        try {
            ClassPathResource script = new ClassPathResource(file, Schema.class.getClassLoader());
            return tables.prefixed(script.getContentAsString(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
