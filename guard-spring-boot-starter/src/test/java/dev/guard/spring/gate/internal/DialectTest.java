package dev.guard.spring.gate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.testing.Connections;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** MariaDB stands in for a database that speaks MySQL's SQL under another name. */
class DialectTest {

    private final String url = Database.MARIADB.create();

    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues("guard.store=memory", "guard.jdbc.initialize-schema=always")
            .withBean(DataSource.class, () -> new DelegatingDataSource(new DriverManagerDataSource(url)) {
                @Override
                public Connection getConnection() throws SQLException {
                    return Connections.intercepting(
                            super.getConnection(),
                            (method, proceed) -> method.equals("getMetaData")
                                    ? renamed((DatabaseMetaData) proceed.call())
                                    : proceed.call());
                }
            });

    private static Object renamed(DatabaseMetaData real) {
        return Proxy.newProxyInstance(
                DialectTest.class.getClassLoader(),
                new Class<?>[] {DatabaseMetaData.class},
                (proxy, method, args) ->
                        method.getName().equals("getDatabaseProductName") ? "OceanBase" : method.invoke(real, args));
    }

    @Test
    void anUnknownDatabaseIsRefusedWithTheSettingThatAdmitsIt() {
        GateContexts.assertFails(application, "OceanBase", "guard.jdbc.dialect");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", " MySQL "})
    void withItsDialectNamedItSells(String dialect) {
        application.withPropertyValues("guard.jdbc.dialect=" + dialect).run(context -> {
            Gates gates = context.getBean(Gates.class);
            gates.open(GateSpec.of("茶", 1));
            gates.confirm(gates.acquire("茶", "ann", 1));

            assertThat(gates.audit("茶").claimed()).isOne();
        });
    }
}
