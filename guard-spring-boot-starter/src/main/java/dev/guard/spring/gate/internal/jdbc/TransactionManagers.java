package dev.guard.spring.gate.internal.jdbc;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Tells which of the application's transaction managers work on the ledger's database. */
record TransactionManagers(DataSource ledger, List<PlatformTransactionManager> all) {

    /** The application's own, since JPA joins no other. With none, JdbcTemplate and MyBatis join a plain one. */
    PlatformTransactionManager forLedger() {
        return all.stream().filter(this::isOnLedger).findFirst().orElseGet(() -> new JdbcTransactionManager(ledger));
    }

    /** False too for a kind of manager that does not say what it works on. */
    boolean isElsewhere(TransactionManager manager) {
        return !(manager instanceof PlatformTransactionManager)
                || (manager instanceof ResourceTransactionManager && !isOnLedger(manager));
    }

    private boolean isOnLedger(TransactionManager manager) {
        return manager instanceof ResourceTransactionManager resources
                && (TransactionSynchronizationUtils.sameResourceFactory(resources, ledger)
                        || (CallersTransaction.JPA && JpaSession.isOn(resources, ledger)));
    }
}
