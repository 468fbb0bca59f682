package dev.guard.spring.gate.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.testing.Database;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import org.apache.seata.core.context.RootContext;
import org.junit.jupiter.api.Test;

/** Seata undoes a whole local commit when the global transaction of the thread that made it fails. */
class SeataTest {

    @Test
    void buyersInGlobalTransactionsShareNoCommit() {
        WatchedDataSource database = new WatchedDataSource(TestGates.emptyLedger(Database.MARIADB));
        Gates gates = TestGates.on(TestStore.memory().node(new ManualClock()), database);
        gates.open(GateSpec.of("G1", 64));

        Race.of(64, buyer -> {
            RootContext.bind("global" + buyer);
            gates.confirm(gates.acquire("G1", "m" + buyer, 1));
            return RootContext.unbind();
        });

        assertThat(database.count("INSERT INTO sk_token_claim")).isEqualTo(64);
    }
}
