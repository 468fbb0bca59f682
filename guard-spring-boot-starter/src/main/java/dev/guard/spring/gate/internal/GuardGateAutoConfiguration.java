package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.Reservations;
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
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.aop.ProxyCreatorRegistrar;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import javax.sql.DataSource;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.function.SingletonSupplier;

/** Gates. Nothing touches the database until the application asks for them. */
@AutoConfiguration(after = {GuardStoreAutoConfiguration.class, AopAutoConfiguration.class})
@EnableConfigurationProperties({GateProperties.class, JdbcProperties.class})
@Import({ProxyCreatorRegistrar.class, ReservationsConfiguration.class, WaitingRoomsConfiguration.class})
public final class GuardGateAutoConfiguration {
    GuardGateAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean(Gates.class)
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
    @ConditionalOnMissingBean
    Gates guardGates(OwnLedger own) {
        return own.gates();
    }

    @Bean
    Sweeper guardGateSweeper() {
        return new Sweeper();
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

    @Bean
    @Lazy
    Refunds guardGateRefunds(Gates gates, GateWaits waits) {
        return new Refunds(gates, waits);
    }

    @Bean
    @Lazy
    GateServices guardGateShop(
            Gates gates,
            ObjectProvider<Reservations> reservations,
            LedgerDatabase database,
            Refunds refunds,
            GateWaits waits,
            ObjectProvider<TransactionAttributeSource> transactionSettings) {
        return new GateServices(
                gates,
                SingletonSupplier.of(() -> reservations.getObject()),
                database,
                refunds,
                waits,
                transactionSettings.stream().toList());
    }

    @Bean
    GatedMethods guardGatedMethods(KeyExpressions expressions, ApplicationContext context) {
        return new GatedMethods(expressions, context);
    }

    @Bean
    GateStartupCheck guardGateCheck(
            ConfigurableListableBeanFactory beans, GatedMethods methods, JdbcProperties jdbc, Environment environment) {
        boolean configured = jdbc.getInitializeSchema() == Schema.Initialize.ALWAYS
                || Binder.get(environment)
                        .bind("guard.gate", GateProperties.class)
                        .isBound();
        return new GateStartupCheck(beans, methods, configured);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardGateAdvisor")
    static Advisor guardGateAdvisor(ObjectProvider<GatedMethods> methods, ObjectProvider<GateServices> shop) {
        return new GateAdvisor(
                SingletonSupplier.of(() -> methods.getObject()), SingletonSupplier.of(() -> shop.getObject()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.method.HandlerMethod")
    static final class Web {
        @Bean
        RouteProtection guardGatedRoutes() {
            return new GatedRoutes();
        }
    }
}
