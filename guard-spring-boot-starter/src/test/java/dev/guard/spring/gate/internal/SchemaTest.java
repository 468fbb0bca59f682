package dev.guard.spring.gate.internal;

import static dev.guard.spring.gate.internal.GateContexts.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.gate.GateSpec;
import dev.guard.gate.GateStatus;
import dev.guard.gate.Gates;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.spring.gate.internal.jdbc.Dialect;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.flyway.FlywayAutoConfiguration;
import org.springframework.boot.autoconfigure.liquibase.LiquibaseAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

class SchemaTest {
    static final Map<Database, Dialect> DIALECTS =
            Map.of(Database.H2, Dialect.H2, Database.MARIADB, Dialect.MYSQL, Database.POSTGRESQL, Dialect.POSTGRESQL);

    /** Opens its gate while the application starts, so the tables must be there by then. */
    static class EagerShop {
        EagerShop(Gates gates) {
            gates.open(GateSpec.of("G1", 1).perMemberLimit(1));
            gates.confirm(gates.acquire("G1", "ann", 1));
        }
    }

    private static ApplicationContextRunner shopOn(String url, String... properties) {
        return GateContexts.on(url).withUserConfiguration(EagerShop.class).withPropertyValues(properties);
    }

    private static void assertSells(ApplicationContextRunner application) {
        application.run(context ->
                assertThat(context.getBean(Gates.class).status("G1").sold()).isOne());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ";MODE=MySQL;IGNORECASE=TRUE;DATABASE_TO_LOWER=TRUE", ";MODE=PostgreSQL"})
    void anEmbeddedDatabaseGetsItsTablesUnasked(String settings) {
        shopOn(Database.H2.create() + settings)
                .run(context -> assertThat(context.getBean(Gates.class).open(GateSpec.of("g1", 1)))
                        .isTrue());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aFirstStartOnMariaDbMakesTheDriverWarnOfNothing(CapturedOutput output) {
        assertSells(shopOn(Database.MARIADB.create(), "guard.jdbc.initialize-schema=always"));
        assertSells(
                shopOn(Database.MARIADB.create(), "guard.jdbc.initialize-schema=always", "guard.jdbc.table-prefix=g_"));

        assertThat(output).doesNotContain("doesn't exist");
    }

    @Test
    void missingTablesStopStartUpAndNameTheFile() {
        assertFails(
                shopOn(Database.POSTGRESQL.create()),
                "sk_token_schema has no version",
                "initialize-schema=always",
                "schema-postgresql.sql",
                "schema-4-postgresql.sql");
        assertFails(shopOn(Database.H2.create(), "guard.jdbc.initialize-schema=NEVER"), "schema-h2.sql");
    }

    @ParameterizedTest
    @EnumSource
    void aSchemaOfALaterReleaseStopsStartUp(Database kind) {
        ApplicationContextRunner application =
                GateContexts.on(kind.create()).withPropertyValues("guard.jdbc.initialize-schema=always");
        application.run(
                context -> context.getBean(JdbcTemplate.class).update("UPDATE sk_token_schema SET version = 99"));

        assertFails(application, "A later release", "version 99", "Upgrade Guard");
    }

    @Test
    void anErrorWhileGuardLooksAtTheSchemaStopsStartUpAsThatError() {
        String url = Database.POSTGRESQL.create();
        new JdbcTemplate(new DriverManagerDataSource(url))
                .execute("CREATE VIEW sk_token_schema AS SELECT 4 / (random() * 0)::int AS version");

        assertFails(
                GateContexts.on(url).withPropertyValues("guard.gate.cooldown=1s"),
                "Guard could not check the gate's tables",
                "division by zero");
    }

    @Test
    void aStartThatIsBoundToFailChangesNoDatabase() {
        String url = Database.MARIADB.create();
        assertFails(
                GateContexts.on(url)
                        .withPropertyValues("guard.jdbc.initialize-schema=always", "guard.jdbc.table-prefx=guard_"),
                "guard.jdbc.table-prefix");

        assertThat(new JdbcTemplate(new DriverManagerDataSource(url)).queryForList("SHOW TABLES"))
                .isEmpty();
    }

    @Test
    void missingTablesAreListedWithTheOtherMistakes() {
        assertFails(
                GateContexts.on(Database.H2.create())
                        .withPropertyValues(
                                "guard.jdbc.initialize-schema=never",
                                "guard.jdbc.timeout=1ms",
                                "guard.gate.hold-ttl=0s"),
                "schema-4-h2.sql",
                "guard.jdbc.timeout",
                "guard.gate.hold-ttl");
    }

    @Test
    void aScriptThatFailsStopsStartUpAndOnPostgresqlChangesNothing() {
        String url = Database.POSTGRESQL.create();
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("CREATE TABLE sk_token_room (name TEXT)");

        assertFails(
                GateContexts.on(url).withPropertyValues("guard.jdbc.initialize-schema=always"),
                "Guard could not run dev/guard/jdbc/schema-4-postgresql.sql",
                "gate_key");
        assertThat(jdbc.queryForList("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", String.class))
                .containsExactly("sk_token_room");
    }

    @ParameterizedTest
    @EnumSource
    void aDatabaseThatWasDownAtStartUpIsCheckedBeforeItsFirstUse(Database kind) {
        WatchedDataSource database = new WatchedDataSource(new DriverManagerDataSource(kind.create()));
        database.setDown(true);

        GateContexts.withNoDatabase().withBean(DataSource.class, () -> database).run(context -> {
            Gates gates = context.getBean(Gates.class);
            assertThat(Race.outcome(() -> gates.open(GateSpec.of("G1", 1)))).isEqualTo("store_unavailable");

            database.setDown(false);
            assertThatThrownBy(() -> gates.open(GateSpec.of("G1", 1)))
                    .hasMessageContaining(DIALECTS.get(kind).migrationFile(4));

            TestGates.createTables(database);
            assertThat(gates.open(GateSpec.of("G1", 1))).isTrue();
        });
    }

    @Test
    void aPrefixMayNameASchemaAndNothingElse() {
        String url = Database.POSTGRESQL.create();
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        jdbc.execute("CREATE SCHEMA sales");

        assertSells(shopOn(url, "guard.jdbc.initialize-schema=always", "guard.jdbc.table-prefix= sales.g_ "));
        assertThat(jdbc.queryForObject("SELECT member_id FROM sales.g_sk_token_claim", String.class))
                .isEqualTo("ann");
        assertFails(shopOn(url, "guard.jdbc.table-prefix=x; DROP TABLE "), "guard.jdbc.table-prefix");
    }

    /** Reservations work beside the sale that {@link EagerShop} has made. */
    private static void assertReserves(ApplicationContextRunner application) {
        application.withBean(ReservationHandler.class, () -> reservation -> {}).run(context -> {
            Gates gates = context.getBean(Gates.class);
            Reservations reservations = context.getBean(Reservations.class);
            assertThat(reservations.markPaid(
                            gates.claims("G1", null, 1).get(0).permit().id()))
                    .isTrue();
            gates.restock("G1", 1);
            reservations.reserve(gates.acquire("G1", "bob", 1), Duration.ofHours(1));
            assertThat(gates.status("G1"))
                    .extracting(GateStatus::sold, GateStatus::unpaid)
                    .containsExactly(2L, 1L);
        });
    }

    @ParameterizedTest
    @EnumSource
    void flywayRunsTheScriptsOneReleaseAfterTheOther(Database kind, @TempDir Path migrations) throws IOException {
        ApplicationContextRunner application = shopOn(
                        kind.create(),
                        "guard.jdbc.initialize-schema=never",
                        "spring.flyway.locations=filesystem:" + migrations)
                .withConfiguration(AutoConfigurations.of(FlywayAutoConfiguration.class));

        List<String> scripts = scriptsOf(DIALECTS.get(kind));
        for (String script : scripts) {
            int number = scripts.indexOf(script) + 1;
            if (number == 2) {
                assertFails(application, script);
            }
            Files.write(
                    migrations.resolve("V" + number + "__guard.sql"),
                    new ClassPathResource(script).getContentAsByteArray());
        }
        assertReserves(application);
    }

    private static List<String> scriptsOf(Dialect dialect) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(dialect::migrationFile)
                .takeWhile(script -> new ClassPathResource(script).exists())
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void everyDialectHasEveryScript(Dialect dialect) {
        assertThat(scriptsOf(dialect)).hasSameSizeAs(scriptsOf(Dialect.H2));
    }

    @ParameterizedTest
    @EnumSource
    void liquibaseRunsTheScripts(Database kind, @TempDir Path folder) throws IOException {
        String changeSets = scriptsOf(DIALECTS.get(kind)).stream()
                .map("{ changeSet: { id: %1$s, author: guard, changes: [ { sqlFile: { path: %1$s } } ] } }"::formatted)
                .collect(Collectors.joining(", "));
        Path changeLog = Files.writeString(folder.resolve("changelog.yaml"), "databaseChangeLog: [" + changeSets + "]");

        assertReserves(shopOn(
                        kind.create(),
                        "guard.jdbc.initialize-schema=never",
                        "spring.liquibase.analytics-enabled=false",
                        "spring.liquibase.show-summary=off",
                        "spring.liquibase.change-log=" + changeLog.toUri())
                .withConfiguration(AutoConfigurations.of(LiquibaseAutoConfiguration.class)));
    }

    @ParameterizedTest
    @EnumSource
    void aLegacyTableIsNamedAndItsRowsAreCarriedOver(Database kind) {
        String url = kind.create();
        DataSource database = new DriverManagerDataSource(url, kind == Database.H2 ? "sa" : null, null);
        JdbcTemplate jdbc = new JdbcTemplate(database);
        jdbc.execute(
                "CREATE TABLE sk_token (id BIGINT PRIMARY KEY, date DATE NOT NULL, train_code VARCHAR(20) NOT NULL,"
                        + " count INT NOT NULL, create_time TIMESTAMP NULL, update_time TIMESTAMP NULL)");
        jdbc.update("INSERT INTO sk_token VALUES (1, '2031-01-31', 'G1', 7, NULL, NULL),"
                + " (2, '2031-02-01', '京1', -5, '2031-01-01 08:00:00', '2031-01-02 08:00:00')");
        String script = DIALECTS.get(kind).importFile();
        ResourceDatabasePopulator carryOver = new ResourceDatabasePopulator(new ClassPathResource(script));
        ApplicationContextRunner application = shopOn(url, "guard.jdbc.initialize-schema=always");

        assertFails(application, "sk_token exists", "train_code", "guard.jdbc.table-prefix=guard_", script);

        application.withPropertyValues("guard.jdbc.table-prefix=guard_").run(context -> {
            Gates gates = context.getBean(Gates.class);
            carryOver.execute(database);
            gates.confirm(gates.acquire("2031-01-31:G1", "ann", 2));
            carryOver.execute(database);

            assertThat(gates.remaining(List.of("2031-01-31:G1", "2031-02-01:京1")))
                    .isEqualTo(Map.of("2031-01-31:G1", 5L, "2031-02-01:京1", 0L));
            assertThat(gates.audit("2031-01-31:G1").balanced()).isTrue();
        });
        assertThat(jdbc.queryForObject("SELECT SUM(t.count) FROM sk_token t", Integer.class))
                .isEqualTo(2);
    }
}
