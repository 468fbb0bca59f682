package dev.guard.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.guard.testing.Database;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.SQLException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.test.util.ReflectionTestUtils;

/**
 * What a release stored opens whole on the working tree. A node on the release's own jars runs the first half of every
 * case, and is killed. A node of the working tree then migrates the tables, and runs {@link Afterwards the second
 * halves}. {@code .ci/upgrade} runs this test.
 */
class UpgradeIT {
    private static final Application CURRENT = Application.current();
    private static final List<Class<?>> SINCE_0_1 = List.of(SessionCases.class, BucketCases.class, GateCases.class);
    private static final List<Class<?>> SINCE_0_2 =
            List.of(AccountCases.class, FailureCases.class, LockCases.class, ReservationCases.class, RoomCases.class);

    @Nested
    class OnMariadb extends Upgrades {
        OnMariadb() {
            super(Database.MARIADB.create(), "mysql");
        }
    }

    @Nested
    @Tag("matrix")
    class OnPostgresql extends Upgrades {
        OnPostgresql() {
            super(Database.POSTGRESQL.create(), "postgresql");
        }
    }

    @Nested
    @Tag("matrix")
    class OnH2 extends Upgrades {
        OnH2() throws SQLException {
            super(servedH2(), "h2");
        }
    }

    /** The database lives in this JVM, so that it outlasts a node. */
    private static String servedH2() throws SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        String local = Database.H2.create();
        new DriverManagerDataSource(local).getConnection().close();
        String port = String.valueOf(ServerProcess.freePort());
        Server.createTcpServer("-tcpPort", port, "-tcpDaemon").start();
        return local.replace("jdbc:h2:", "jdbc:h2:tcp://127.0.0.1:" + port + "/");
    }

    abstract static class Upgrades {
        private final RedisServer redis = RedisServer.start();
        private final List<Node> nodes = new ArrayList<>();
        private final String url;
        private final String dialect;
        private final JdbcTemplate sql;
        /** It is about noon there, so no day ends during the test. */
        private final String zone = String.format(
                Locale.ROOT, "GMT%+d", 12 - LocalTime.now(ZoneOffset.UTC).getHour());

        private String realm = "";

        Upgrades(String url, String dialect) {
            this.url = url;
            this.dialect = dialect;
            sql = new JdbcTemplate(new DriverManagerDataSource(url));
            sql.execute("CREATE TABLE orders (id VARCHAR(255) PRIMARY KEY, gate VARCHAR(255), buyer VARCHAR(255))");
            sql.execute("CREATE TABLE cancellations (id VARCHAR(255), how VARCHAR(255))");
        }

        @TestFactory
        Stream<DynamicTest> from010() {
            return upgrade(start(Application.released("0.1.0", "0.1.0"), "always"), SINCE_0_1);
        }

        @TestFactory
        Stream<DynamicTest> from020() {
            return upgrade(
                    start(Application.released("0.2.0", "0.2.0"), "always"),
                    Stream.concat(SINCE_0_1.stream(), SINCE_0_2.stream()).toList());
        }

        /** In 0.2.0, all realms shared the keys of limits on failures. */
        @Tag("matrix")
        @TestFactory
        Stream<DynamicTest> from020InARealm() {
            realm = "shop";
            return upgrade(
                    start(Application.released("0.2.0", "0.2.0"), "always"),
                    List.of(BucketCases.class, FailureCases.class));
        }

        /** 0.2.0 also ran without the tables for reservations and rooms. Its tables are then those of 0.1.0. */
        @Tag("matrix")
        @TestFactory
        Stream<DynamicTest> from020WithOnlyItsFirstScript() throws IOException {
            Application release = Application.released("0.2.0", "0.1.0");
            URL[] starter = {release.jars().get(1).toUri().toURL()};
            try (URLClassLoader jar = new URLClassLoader(starter, null)) {
                new ResourceDatabasePopulator(new ClassPathResource("dev/guard/jdbc/schema-" + dialect + ".sql", jar))
                        .execute(sql.getDataSource());
            }
            return upgrade(start(release, "never"), List.of(GateCases.class));
        }

        private Stream<DynamicTest> upgrade(Node old, List<Class<?>> cases) {
            Map<String, Afterwards> checks = new LinkedHashMap<>();
            for (Class<?> type : cases) {
                for (Method method : type.getDeclaredMethods()) {
                    if (method.getReturnType() == Afterwards.class) {
                        checks.put(method.getName(), ReflectionTestUtils.invokeMethod(type, method.getName(), old));
                    }
                }
            }
            old.process().close();

            Node current = start(CURRENT, "always");
            checks.put(
                    "theLogHasNoWarning",
                    node -> assertThat(node.process().output().lines())
                            .filteredOn(line -> line.startsWith("ERROR ") || line.startsWith("WARN dev.guard"))
                            .isEmpty());
            return checks.entrySet().stream()
                    .map(check ->
                            dynamicTest(check.getKey(), () -> check.getValue().check(current)));
        }

        private Node start(Application application, String initializeSchema) {
            Node node = Node.start(
                    application,
                    sql,
                    List.of(
                            "spring.data.redis.host=" + redis.host(),
                            "spring.data.redis.port=" + redis.port(),
                            "spring.datasource.url=" + url,
                            "guard.zone=" + zone,
                            "guard.auth.realm=" + realm,
                            "guard.jdbc.initialize-schema=" + initializeSchema,
                            "logging.pattern.console=%level %logger: %message%n"));
            nodes.add(node);
            return node;
        }

        @AfterEach
        void stop() {
            nodes.forEach(node -> node.process().close());
            redis.close();
        }
    }
}
