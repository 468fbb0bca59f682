package dev.guard.spring.gate.internal.jdbc;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.EntityManagerProxy;
import org.springframework.orm.jpa.JpaDialect;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** This thread's entity manager. With open-in-view it keeps its connection between transactions. */
record JpaSession(EntityManager manager, JpaDialect dialect) {
    /** JPA has no way to ask whether a session has a connection, and Hibernate's classes differ between the versions that one jar must run on. */
    private static final Expression CONNECTED = new SpelExpressionParser()
            .parseExpression("delegate.jdbcCoordinator.logicalConnection.physicallyConnected");

    static Optional<JpaSession> connectedTo(DataSource dataSource) {
        for (Map.Entry<Object, Object> bound :
                TransactionSynchronizationManager.getResourceMap().entrySet()) {
            if (bound.getValue() instanceof EntityManagerHolder holder
                    && bound.getKey() instanceof EntityManagerFactoryInfo factory
                    && dataSource.equals(factory.getDataSource())
                    && factory.getJpaDialect() != null
                    && (TransactionSynchronizationManager.hasResource(dataSource)
                            || isConnected(holder.getEntityManager()))) {
                return Optional.of(new JpaSession(withoutProxy(holder.getEntityManager()), factory.getJpaDialect()));
            }
        }
        return Optional.empty();
    }

    /** Open-in-view's manager is a proxy of Spring's, which denies that it is in the transaction. */
    private static EntityManager withoutProxy(EntityManager manager) {
        return manager instanceof EntityManagerProxy proxy ? proxy.getTargetEntityManager() : manager;
    }

    static void awaitFactories(ListableBeanFactory beans) {
        beans.getBeanProvider(EntityManagerFactory.class).forEach(EntityManagerFactory::isOpen);
    }

    static boolean isOn(ResourceTransactionManager manager, DataSource dataSource) {
        return manager instanceof JpaTransactionManager jpa && dataSource.equals(jpa.getDataSource());
    }

    static boolean isConnected(EntityManager manager) {
        try {
            return Boolean.TRUE.equals(CONNECTED.getValue(manager));
        } catch (EvaluationException notHibernate) {
            return false;
        }
    }

    /** Null unless a session has a connection that no transaction is using. The session stays its owner. */
    static CallersTransaction.@Nullable Loan lend(DataSource dataSource) throws SQLException {
        JpaSession session = connectedTo(dataSource).orElse(null);
        ConnectionHandle handle = session == null || session.manager.isJoinedToTransaction()
                ? null
                : session.dialect.getJdbcConnection(session.manager, false);
        return handle == null ? null : new CallersTransaction.Loan(handle.getConnection(), null, () -> {});
    }

    /** Spring's manager for JPA heeds this mark, and not the connection's. */
    void forbidCommit() {
        if (manager.isJoinedToTransaction()) {
            manager.getTransaction().setRollbackOnly();
        }
    }

    void flush() {
        try {
            if (manager.isJoinedToTransaction()) {
                manager.flush();
            }
        } catch (RuntimeException e) {
            // As the commit would have thrown it.
            throw DataAccessUtils.translateIfNecessary(e, dialect);
        }
    }
}
