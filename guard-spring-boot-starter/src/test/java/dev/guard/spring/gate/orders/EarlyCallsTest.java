package dev.guard.spring.gate.orders;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.Audit;
import dev.guard.gate.Cart;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Permit;
import dev.guard.gate.ReservationStatus.State;
import dev.guard.gate.Reservations;
import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.spring.gate.internal.TestGates;
import dev.guard.testing.Database;
import dev.guard.testing.ManualClock;
import dev.guard.testing.TestStore;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.SimpleJdbcInsert;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * On MySQL and MariaDB, a call waits for a sale that is not committed yet. If that sale rolls back, each waiter gets a lock on
 * the gap where its row was. Two who then insert their placeholders there deadlock, and only a call in a transaction needs one.
 */
class EarlyCallsTest {
    private final SqlSpy database = new SqlSpy(TestGates.emptyLedger(Database.MARIADB));
    private final JdbcTemplate jdbc = new JdbcTemplate(database);
    private final TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(database));

    @AutoClose
    private final TestStore store = TestStore.memory();

    private final LedgerGates gates = TestGates.on(store.node(new ManualClock()), database);
    private final Reservations reservations = TestGates.reservations(gates, "shop", unpaid -> {}, event -> {});

    EarlyCallsTest() {
        gates.openAll(List.of(GateSpec.of("tea", 5), GateSpec.of("cake", 5)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callsOutsideATransactionDeadlockWithNobodyAndLearnHowTheSaleEnded(boolean commits) {
        Permit permit = gates.acquire("tea", "ann", 2);
        Supplier<Boolean> cancel = () -> reservations.cancel(permit.id());
        Supplier<Boolean> claimInATransaction =
                () -> transaction.execute(status -> gates.claim(permit.id()).isPresent());

        List<Boolean> answers = whileReserving(permit, commits, List.of(cancel, cancel, claimInATransaction)).stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(answers.subList(0, 2)).containsExactlyInAnyOrder(commits, false);
        assertThat(answers.get(2)).isEqualTo(commits);
        assertThat(database.takeFailures()).noneMatch(SqlSpy.Failure::isDeadlock);
        assertThat(gates.audit("tea")).isEqualTo(Audit.of(5, 5, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"markPaid", "cancel", "refund"})
    void ofTwoTransactionsOneIsRolledBackWholeAndGetsTheRightAnswerWhenItRunsAgain(String call) {
        Permit early = gates.acquire("tea", "ann", 2);
        List<Permit> others = List.of(gates.acquire("cake", "bob", 1), gates.acquire("cake", "cat", 1));
        others.forEach(other -> reservations.reserve(other, ofMinutes(15)));
        List<Supplier<Boolean>> calls = others.stream()
                .<Supplier<Boolean>>map(other -> () -> transaction.execute(status -> {
                    assertThat(reservations.cancel(other.id())).isTrue();
                    return switch (call) {
                        case "markPaid" -> reservations.markPaid(early.id());
                        case "cancel" -> reservations.cancel(early.id());
                        default -> gates.refund(early.id());
                    };
                }))
                .toList();

        List<CompletableFuture<Boolean>> answers = whileReserving(early, false, calls);

        int victim = answers.get(0).isCompletedExceptionally() ? 0 : 1;
        assertThat(answers.get(victim))
                .failsWithin(ofMillis(1))
                .withThrowableThat()
                .havingCause()
                .isInstanceOfSatisfying(
                        GuardException.class,
                        refusal -> assertThat(refusal.refusal()).isEqualTo(Refusal.STORE_UNAVAILABLE))
                .withCauseInstanceOf(ConcurrencyFailureException.class);
        assertThat(answers.get(1 - victim)).isCompletedWithValue(false);
        assertThat(reservations.find(others.get(victim).id()).orElseThrow().state())
                .isEqualTo(State.UNPAID);
        assertThat(gates.audit("cake")).isEqualTo(Audit.of(5, 4, 1).withUnpaid(1));

        assertThat(calls.get(victim).get()).isFalse();
        assertThat(List.of("tea", "cake")).map(gates::audit).containsOnly(Audit.of(5, 5, 0));
    }

    /** After a deadlock, MySQL begins a new transaction unasked. Its commit would sell a token whose order is gone. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anOrderThatCatchesTheFailureAndGoesOnSellsNothing(boolean underJpa) {
        jdbc.execute("CREATE TABLE IF NOT EXISTS cake_order (buyer VARCHAR(10) PRIMARY KEY)");
        jdbc.update("DELETE FROM cake_order");
        Permit early = gates.acquire("tea", "ann", 2);
        try (EntityManagerFactory jpa = underJpa ? jpa() : null) {
            TransactionTemplate orders =
                    jpa == null ? transaction : new TransactionTemplate(new JpaTransactionManager(jpa));
            List<Supplier<Boolean>> calls = Stream.of("bob", "cat")
                    .map(buyer -> gates.acquire("cake", buyer, 1))
                    .<Supplier<Boolean>>map(permit -> () -> orders.execute(status -> {
                        jdbc.update("INSERT INTO cake_order VALUES (?)", permit.member());
                        boolean failed = catchThrowable(() -> gates.refund(early.id())) != null;
                        gates.confirm(permit);
                        return failed;
                    }))
                    .toList();

            List<CompletableFuture<Boolean>> answers = whileReserving(early, false, calls);

            assertThat(jdbc.queryForList("SELECT buyer FROM cake_order")).hasSize(1);
            assertThat(gates.audit("cake")).isEqualTo(Audit.of(5, 4, 1));
            assertThat(answers)
                    .filteredOn(CompletableFuture::isCompletedExceptionally)
                    .hasSize(1);
        }
    }

    private EntityManagerFactory jpa() {
        LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();
        jpa.setDataSource(database);
        jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        jpa.setManagedTypes(PersistenceManagedTypes.of());
        jpa.afterPropertiesSet();
        return Objects.requireNonNull(jpa.getObject());
    }

    /** At READ COMMITTED, a read can pass a cart's first key just before the order's one statement inserts all its claims. */
    @Test
    void aRefundThatMeetsHalfOfACartReturnsAllOfIt() {
        Cart cart = gates.acquireAll("ann", Map.of("tea", 1, "cake", 1));
        gates.confirm(cart);
        List<Map<String, Object>> claims = jdbc.queryForList("SELECT * FROM sk_token_claim ORDER BY permit_id");
        jdbc.update("DELETE FROM sk_token_claim");
        SimpleJdbcInsert insert = new SimpleJdbcInsert(jdbc)
                .withTableName("sk_token_claim")
                .usingColumns(claims.get(0).keySet().toArray(String[]::new))
                .withoutTableColumnMetaDataAccess();
        HikariDataSource shared = (HikariDataSource) Objects.requireNonNull(database.getTargetDataSource());

        try (HikariDataSource pool = TestGates.pool(shared.getJdbcUrl(), 2)) {
            pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
            LedgerGates node = TestGates.on(store.node(new ManualClock()), pool);
            CompletableFuture<Boolean> refund = transaction.execute(status -> {
                insert.execute(claims.get(1));
                CompletableFuture<Boolean> started = start(() -> node.refund(cart.id()));
                awaitWaiters(1);
                insert.execute(claims.get(0));
                return started;
            });
            assertThat(refund.join()).isTrue();
        }

        assertThat(List.of("tea", "cake")).map(gates::audit).containsOnly(Audit.of(5, 5, 0));
    }

    /** Reserves the permit in a transaction, which ends once all the calls wait for it. Returns when they have ended too. */
    private List<CompletableFuture<Boolean>> whileReserving(
            Permit permit, boolean commits, List<Supplier<Boolean>> calls) {
        List<CompletableFuture<Boolean>> answers = new ArrayList<>();
        transaction.executeWithoutResult(status -> {
            reservations.reserve(permit, ofMinutes(15));
            calls.forEach(call -> answers.add(start(call)));
            awaitWaiters(calls.size());
            if (!commits) {
                status.setRollbackOnly();
            }
        });
        answers.forEach(answer -> answer.exceptionally(failure -> false).join());
        return answers;
    }

    private static CompletableFuture<Boolean> start(Supplier<Boolean> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
    }

    /** InnoDB renews this table only if nobody has read it for 100 ms. */
    private void awaitWaiters(int count) {
        String waiters = "SELECT COUNT(*) FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'";
        await().pollInterval(ofMillis(120)).until(() -> jdbc.queryForObject(waiters, Integer.class) == count);
    }
}
