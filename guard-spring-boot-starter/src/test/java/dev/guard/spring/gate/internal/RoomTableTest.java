package dev.guard.spring.gate.internal;

import static dev.guard.testing.Race.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.GuardException;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Reservations;
import dev.guard.gate.WaitingRoom;
import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.testing.Database;
import dev.guard.testing.ManualClock;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What each database keeps of a waiting room. */
class RoomTableTest {
    private static final String KEY = "茶";
    private static final WaitingRoom ROOM = WaitingRoom.of(1_000_000).admitPerSecond(100_000);

    private final ManualClock clock = new ManualClock();

    private LedgerGates nodeOn(DataSource database) {
        return TestGates.on(TestStore.memory().node(clock), database);
    }

    private static List<Long> column(DataSource database, String name) {
        return new JdbcTemplate(database).queryForList("SELECT " + name + " FROM sk_token_room", Long.class);
    }

    @ParameterizedTest
    @EnumSource
    void aRoomIsStoredWithItsGateAndKeepsItsSaltUntilAReset(Database kind) {
        DataSource database = TestGates.emptyLedger(kind);
        LedgerGates gates = nodeOn(database);
        GateSpec spec = GateSpec.of(KEY, 1).waitingRoom(ROOM);
        gates.open(spec);
        List<Long> salt = column(database, "salt");
        assertThat(nodeOn(database).status(KEY).spec()).isEqualTo(spec);
        gates.acquire(KEY, "ann", 1);
        assertThat(outcome(() -> gates.acquire(KEY, "bob", 1))).isEqualTo("gate_waiting");
        assertThat(column(database, "noted_wait_ms")).containsExactly(2000L);

        gates.amend(KEY, old -> old.waitingRoom(null));
        assertThat(gates.status(KEY).spec().waitingRoom()).isEmpty();
        gates.amend(KEY, old -> old.waitingRoom(WaitingRoom.of(7)));
        assertThat(gates.status(KEY).spec().waitingRoom()).contains(WaitingRoom.of(7));
        assertThat(column(database, "salt")).isEqualTo(salt);

        gates.reset(spec);
        assertThat(column(database, "salt")).hasSize(1).isNotEqualTo(salt);
        assertThat(column(database, "noted_wait_ms")).containsExactly(0L);
        gates.delete(KEY);
        assertThat(column(database, "salt")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aBuyerWaitsForNoMoreThanCanComeBack(Database kind) {
        LedgerGates gates = nodeOn(TestGates.emptyLedger(kind));
        Reservations reservations = TestGates.reservations(gates, "shop", order -> {}, event -> {});
        for (String key : List.of("other", KEY)) {
            gates.open(GateSpec.of(key, 5).waitingRoom(ROOM));
            reservations.reserve(gates.acquire(key, "ann", 3), Duration.ofMinutes(15));
            gates.confirm(gates.acquire(key, "bob", 2));
        }

        assertThat(outcome(() -> gates.acquire(KEY, "cat", 3))).isEqualTo("gate_waiting");
        assertThatThrownBy(() -> gates.acquire(KEY, "dan", 4)).hasMessage("gate_sold_out: only 3 left");
    }

    @Test
    void aRoomOfAnotherEpochCountsForNothing() {
        DataSource database = TestGates.emptyLedger(Database.H2);
        LedgerGates gates = nodeOn(database);
        gates.open(GateSpec.of(KEY, 1).waitingRoom(ROOM));

        new JdbcTemplate(database).update("UPDATE sk_token SET epoch = 7, version = 1");

        assertThat(gates.status(KEY).spec().waitingRoom()).isEmpty();
        gates.amend(KEY, spec -> spec.waitingRoom(WaitingRoom.of(3)));
        assertThat(gates.status(KEY).spec().waitingRoom()).contains(WaitingRoom.of(3));
    }

    @Test
    void aLineIsNotedAlthoughItsFirstWaitersTransactionRollsBack() {
        DataSource database = TestGates.emptyLedger(Database.H2);
        LedgerGates gates = nodeOn(database);
        gates.open(GateSpec.of(KEY, 1).waitingRoom(ROOM));
        gates.acquire(KEY, "ann", 1);

        assertThatThrownBy(() -> new TransactionTemplate(new DataSourceTransactionManager(database))
                        .execute(status -> gates.acquire(KEY, "bob", 1)))
                .hasMessage("gate_waiting");
        gates.rooms().writeOwedNotes();

        assertThat(column(database, "noted_wait_ms")).containsExactly(2000L);
    }

    @ParameterizedTest
    @CsvSource({"0, 1, places", "1000001, 1, places", "1, 0, per second", "1, 100001, per second"})
    void aRoomBeyondTheLimitsIsRefused(long places, long pace, String named) {
        assertThatThrownBy(() -> WaitingRoom.of(places).admitPerSecond(pace))
                .isInstanceOf(GuardException.class)
                .hasMessageContainingAll("invalid_request", named);
    }
}
