package dev.guard.spring.gate.internal;

import dev.guard.gate.internal.GateDefaults;
import dev.guard.gate.internal.GateWaits;
import dev.guard.gate.internal.LedgerGates;
import dev.guard.internal.redis.Backend;
import dev.guard.spring.gate.GuardDataSource;
import dev.guard.spring.gate.internal.jdbc.JdbcLedger;
import dev.guard.spring.gate.internal.jdbc.LedgerDatabase;
import dev.guard.spring.gate.internal.jdbc.Migrations;
import dev.guard.spring.gate.internal.jdbc.Schema;
import dev.guard.spring.gate.internal.jdbc.Tables;
import dev.guard.spring.internal.CurrentPermit;
import dev.guard.spring.internal.DurationUnits;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;

/** Guard's own gates, over the application's database. */
@Configuration(proxyBeanMethods = false)
final class LedgerConfiguration {
    @Bean
    @Lazy
    @DependsOnDatabaseInitialization
    OwnLedger guardOwnLedger(
            LedgerDatabase database,
            GateWaits waits,
            Sweeper sweeper,
            ObjectProvider<Backend> store,
            GateProperties gate,
            JdbcProperties jdbc,
            Environment environment) {
        DurationUnits.require(environment, "guard.gate.cooldown", "guard.gate.hold-ttl");
        GateDefaults defaults = gate.defaults();
        Tables tables = jdbc.tables();
        Migrations migrations = Schema.prepare(database.require(), tables, jdbc.getInitializeSchema());
        Backend backend = store.getObject();
        JdbcLedger ledger = new JdbcLedger(database.caller(), tables, migrations, backend);
        LedgerGates gates = new LedgerGates(backend, ledger, defaults, waits, CurrentPermit::released);
        sweeper.repeat(gates::sweep);
        sweeper.repeat(gates::eraseOwed);
        sweeper.repeat(gates.rooms()::writeOwedNotes);
        return new OwnLedger(gates, ledger, backend);
    }

    @Bean
    @Lazy
    GateWaits guardGateWaits(LedgerDatabase database, JdbcProperties jdbc, Environment environment) {
        DurationUnits.require(environment, "guard.jdbc.timeout");
        return jdbc.waits(database);
    }

    @Bean
    LedgerDatabase guardLedgerDatabase(
            @GuardDataSource ObjectProvider<DataSource> marked,
            ObjectProvider<DataSource> all,
            ObjectProvider<PlatformTransactionManager> managers,
            ConfigurableListableBeanFactory beans) {
        return new LedgerDatabase(marked, all, managers, beans.getBeanClassLoader());
    }
}
