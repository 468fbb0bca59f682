package dev.guard.spring.gate.internal.jdbc;

import dev.guard.GuardException;
import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.sale.Ledger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What this thread already has open on the ledger's database. */
public final class CallersTransaction {
    static final boolean JPA = Stream.of(
                    "org.springframework.orm.jpa.EntityManagerHolder", "jakarta.persistence.EntityManager")
            .allMatch(name -> ClassUtils.isPresent(name, CallersTransaction.class.getClassLoader()));

    /** Spring 6.1, in Boot 3.2 and 3.3, does not tell a synchronization of a rollback to a savepoint. */
    private static final boolean SAVEPOINTS_ARE_REPORTED =
            ClassUtils.hasMethod(TransactionSynchronization.class, "savepointRollback", Object.class);

    /**
     * A connection, and how to give it back.
     *
     * @param transaction stands for the caller's transaction that the connection is in; null if Guard may commit
     */
    record Loan(Connection connection, @Nullable Object transaction, Runnable giveBack) implements AutoCloseable {
        boolean inCallersTransaction() {
            return transaction != null;
        }

        @Override
        public void close() {
            giveBack.run();
        }
    }

    private final DataSource dataSource;
    private final Supplier<List<PlatformTransactionManager>> managers;

    /** This thread's transactions in which the ledger has been changed, and whether a gate was locked. Each is forgotten once it is garbage. */
    private final ThreadLocal<Map<Object, Boolean>> written = ThreadLocal.withInitial(WeakHashMap::new);

    /** Set once a transaction of an unknown library has been met. From then on any thread may be in one. */
    private final AtomicBoolean unknownManagerSeen = new AtomicBoolean();

    public CallersTransaction(DataSource dataSource) {
        this(dataSource, List::of);
    }

    /** {@code managers} gives the application's transaction managers, the one to prefer first. */
    CallersTransaction(DataSource dataSource, Supplier<List<PlatformTransactionManager>> managers) {
        this.managers = managers;
        // Transaction managers bind their connection to the proxy's target.
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? Objects.requireNonNull(proxy.getTargetDataSource())
                : dataSource;
    }

    TransactionManagers managers() {
        return new TransactionManagers(dataSource, managers.get());
    }

    /** It may take a connection from the pool to find out. */
    Transaction transaction(Deadline deadline) {
        return kindOf(find(deadline));
    }

    Caller describe(Deadline deadline) {
        Object transaction = find(deadline);
        boolean holdsConnection = transaction != null || holdsConnection();
        return new Caller(
                transaction != null,
                holdsConnection,
                !holdsConnection && !OtherTransactionManagers.inSeataTransaction(),
                kindOf(transaction) != Transaction.UNOBSERVED,
                transaction != null && written.get().get(transaction) != null);
    }

    /** Whether it is {@link Transaction#OBSERVED}. Finding that out takes no connection. */
    boolean isObserved() {
        return kindOf(boundTransaction()) == Transaction.OBSERVED;
    }

    /** Whether Spring or JPA keeps a connection for this thread, in a transaction or not. */
    public boolean holdsConnection() {
        return bound() != null || (JPA && JpaSession.connectedTo(dataSource).isPresent());
    }

    private @Nullable Object find(Deadline deadline) {
        if (bound() != null) {
            return boundTransaction();
        }
        if (!OtherTransactionManagers.inDynamicDatasourceTransaction() && !unknownManagerSeen.get()) {
            return null;
        }
        try (Loan loan = borrow(deadline)) {
            return loan.transaction();
        } catch (SQLException e) {
            throw GuardException.unavailable(e);
        }
    }

    private static Transaction kindOf(@Nullable Object transaction) {
        if (transaction == null) {
            return Transaction.NONE;
        }
        return transaction instanceof ConnectionHolder holder
                        && !OtherTransactionManagers.inDynamicDatasourceTransaction()
                        && (SAVEPOINTS_ARE_REPORTED || !hasUsedSavepoints(holder))
                ? Transaction.OBSERVED
                : Transaction.UNOBSERVED;
    }

    static boolean hasUsedSavepoints(ConnectionHolder holder) {
        return !Integer.valueOf(0).equals(new DirectFieldAccessor(holder).getPropertyValue("savepointCounter"));
    }

    private @Nullable ConnectionHolder bound() {
        return TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder
                ? holder
                : null;
    }

    /** Null once Spring's transaction has completed, although its connection is still bound then. */
    private @Nullable ConnectionHolder boundTransaction() {
        ConnectionHolder holder = bound();
        boolean running = (TransactionSynchronizationManager.isActualTransactionActive()
                        && TransactionSynchronizationManager.isSynchronizationActive())
                || OtherTransactionManagers.inDynamicDatasourceTransaction();
        if (holder == null || !running) {
            return null;
        }
        // A transaction on another database binds a connection to this one too, and leaves it in auto-commit.
        try (Loan loan = borrowBound(null)) {
            return loan.connection().getAutoCommit() ? null : holder;
        } catch (SQLException broken) {
            return holder;
        }
    }

    /** The thread's connection if it has one, since waiting for a second can starve the pool. */
    Loan borrow(Deadline deadline) throws SQLException {
        if (bound() != null) {
            return borrowBound(boundTransaction());
        }
        Loan fromSession = JPA ? JpaSession.lend(dataSource) : null;
        if (fromSession != null) {
            return fromSession;
        }
        Connection first = Pool.connect(dataSource, deadline);
        if (isInAutoCommit(first)) {
            return own(first);
        }
        // Either the pool hands out connections like that, or a transaction manager owns this one and keeps it open.
        first.close();
        if (first.isClosed()) {
            return own(Pool.connect(dataSource, deadline));
        }
        if (!OtherTransactionManagers.inDynamicDatasourceTransaction()) {
            unknownManagerSeen.set(true);
        }
        return new Loan(first, first, () -> {});
    }

    private static boolean isInAutoCommit(Connection connection) throws SQLException {
        try {
            return connection.getAutoCommit();
        } catch (SQLException broken) {
            JdbcUtils.closeConnection(connection);
            throw broken;
        }
    }

    private static Loan own(Connection connection) {
        return new Loan(connection, null, () -> JdbcUtils.closeConnection(connection));
    }

    private Loan borrowBound(@Nullable Object transaction) throws SQLException {
        Connection bound = DataSourceUtils.doGetConnection(dataSource);
        return new Loan(bound, transaction, () -> DataSourceUtils.releaseConnection(bound, dataSource));
    }

    /** When the timeout of Spring's transaction ends, if it has one. */
    Deadline deadline() {
        ConnectionHolder holder = bound();
        Date end = holder == null ? null : holder.getDeadline();
        return end == null || boundTransaction() == null
                ? Deadline.NONE
                : Deadline.after(Duration.between(Instant.now(), end.toInstant()));
    }

    /** Before a gate is locked, this also sends the writes that JPA has put off, so that the gate's row comes last. */
    void beforeWriting(Loan loan, boolean locksAGate) {
        requireWritable();
        if (JPA && locksAGate) {
            JpaSession.connectedTo(dataSource).ifPresent(JpaSession::flush);
        }
        written.get().merge(Objects.requireNonNull(loan.transaction()), locksAGate, Boolean::logicalOr);
    }

    /** For rows of stock that this thread has changed, once no savepoint of Guard's can undo that. */
    void afterChanging(StockColumn column, List<String> keys) {
        LoadedItems.clearMyBatisCaches();
        if (JPA) {
            List<String> ids = keys.stream().map(column::idIn).toList();
            JpaSession.connectedTo(dataSource).ifPresent(session -> LoadedItems.InJpa.refresh(session, column, ids));
        }
    }

    static void requireWritable() {
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new IllegalStateException("A gate cannot be written in a read-only transaction");
        }
    }

    boolean hasLockedAGate(Deadline deadline) {
        Object transaction = find(deadline);
        return transaction != null && Boolean.TRUE.equals(written.get().get(transaction));
    }

    /** As {@link Ledger#afterTransaction}. */
    void afterTransaction(Ledger.Completion action) {
        if (isObserved()) {
            TransactionEnd.register(action);
        } else {
            action.run(true);
        }
    }

    /**
     * Runs work that commits on this thread's connection, after the caller's commit. Spring reports only the end of the
     * innermost transaction. If that may be another database's, the work joins the caller's transaction instead.
     */
    void writeAfterCommit(Runnable work) {
        if (isInTransactionElsewhere()) {
            work.run();
            return;
        }
        afterTransaction(committed -> {
            if (committed) {
                work.run();
            }
        });
    }

    /** For half a write that cannot be undone. The commit that it fails may be an inner one, such as a message broker's. */
    void forbidCommit() {
        ConnectionHolder holder = bound();
        if (holder != null) {
            holder.setRollbackOnly();
            if (JPA) {
                JpaSession.connectedTo(dataSource).ifPresent(JpaSession::forbidCommit);
            }
        }
    }

    /** Whether this thread also has a transaction on another database, inside or around the ledger's. */
    boolean isInTransactionElsewhere() {
        try {
            for (Object resource :
                    TransactionSynchronizationManager.getResourceMap().values()) {
                if (resource instanceof ConnectionHolder other
                        && !other.equals(bound())
                        && other.getConnectionHandle() != null
                        && !other.getConnection().getAutoCommit()) {
                    return true;
                }
            }
            return false;
        } catch (SQLException broken) {
            return true;
        }
    }

    /** Null if the pool has none in time. */
    @Nullable
    Loan borrowSecond(Deadline deadline) {
        try {
            return own(Pool.connect(dataSource, deadline));
        } catch (SQLException poolIsFull) {
            return null;
        }
    }
}
