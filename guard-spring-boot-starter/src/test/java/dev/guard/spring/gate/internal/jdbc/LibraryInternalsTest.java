package dev.guard.spring.gate.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.Database;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The ledger leans on three things that are no public API. These tests fail when Spring or Hibernate changes them. */
class LibraryInternalsTest {
    private final DataSource database = new DriverManagerDataSource(Database.H2.create());

    @Test
    void springsCommitCallbacksShowOnTheStack() {
        List<Boolean> begun = new ArrayList<>();

        new TransactionTemplate(new DataSourceTransactionManager(database)).executeWithoutResult(status -> {
            begun.add(TransactionEnd.hasBegun());
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    begun.add(TransactionEnd.hasBegun());
                }

                @Override
                public void afterCommit() {
                    begun.add(TransactionEnd.hasBegun());
                }
            });
        });

        assertThat(begun).containsExactly(false, true, true);
    }

    @Test
    void hibernateTellsWhetherItsSessionHasAConnection() {
        LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();
        jpa.setDataSource(database);
        jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        jpa.setManagedTypes(PersistenceManagedTypes.of());
        jpa.afterPropertiesSet();

        try (EntityManagerFactory factory = jpa.getObject();
                EntityManager session = factory.createEntityManager()) {
            assertThat(JpaSession.isConnected(session)).isFalse();
            session.createNativeQuery("SELECT 1").getSingleResult();
            assertThat(JpaSession.isConnected(session)).isTrue();
        }
    }

    @Test
    void springCountsATransactionsSavepoints() throws SQLException {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            ConnectionHolder holder = new ConnectionHolder(connection);
            assertThat(CallersTransaction.hasUsedSavepoints(holder)).isFalse();

            holder.createSavepoint();
            assertThat(CallersTransaction.hasUsedSavepoints(holder)).isTrue();
        }
    }
}
