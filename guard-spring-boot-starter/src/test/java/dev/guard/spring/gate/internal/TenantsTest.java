package dev.guard.spring.gate.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.gate.Reservations;
import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.testing.Database;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.annotation.Transactional;

/** A DataSource that routes each thread to its tenant's database. */
@ExtendWith(OutputCaptureExtension.class)
class TenantsTest {

    private static final ThreadLocal<String> currentTenant = new ThreadLocal<>();

    static class TenantShop {

        @SeckillGate(key = "#{#tenant}:#{#item}", member = "#buyer")
        @Transactional
        public void buy(String tenant, String item, String buyer) {}
    }

    private final Map<Object, Object> databases = Map.of(
            "north", withTables(), "south", withTables(), "bare", new DriverManagerDataSource(Database.H2.create()));

    private final ApplicationContextRunner application =
            GateContexts.on("unused").withBean(DataSource.class, this::routing).withUserConfiguration(TenantShop.class);

    private static DataSource withTables() {
        DataSource database = new DriverManagerDataSource(Database.H2.create());
        TestGates.createTables(database);
        return database;
    }

    private DataSource routing() {
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected @Nullable Object determineCurrentLookupKey() {
                return currentTenant.get();
            }
        };
        routing.setTargetDataSources(databases);
        routing.setDefaultTargetDataSource(databases.get("north"));
        return routing;
    }

    private static String as(String tenant, Runnable action) {
        currentTenant.set(tenant);
        try {
            return Race.outcome(action);
        } finally {
            currentTenant.remove();
        }
    }

    @Test
    void withTheTenantInTheKeyEachTenantHasItsOwnSale(CapturedOutput output) {
        application.run(context -> {
            Gates gates = context.getBean(Gates.class);
            TenantShop shop = context.getBean(TenantShop.class);
            as("north", () -> gates.open(GateSpec.of("north:tea", 1)));
            as("south", () -> gates.open(GateSpec.of("south:tea", 2)));

            List<String> outcomes = Stream.of("ann", "bob", "cat")
                    .flatMap(buyer ->
                            Stream.of("north", "south").map(tenant -> as(tenant, () -> shop.buy(tenant, "tea", buyer))))
                    .toList();

            assertThat(outcomes).containsExactly("ok", "ok", "gate_sold_out", "ok", "gate_sold_out", "gate_sold_out");
            assertThat(output).doesNotContain("two databases");
        });
    }

    @Test
    void aTenantsReservationsAreReportedOnceTheyAreOverdueUntilItsJobSweepsThem(CapturedOutput output) {
        application.run(context -> {
            ManualClock clock = new ManualClock();
            LedgerGates gates = TestGates.on(TestStore.memory().node(clock), context.getBean(DataSource.class));
            Reservations reservations = TestGates.reservations(gates, "shop", order -> {}, event -> {});
            Runnable reserve = () -> {
                clock.advance(Duration.ofMinutes(1));
                as("south", () -> reservations.reserve(gates.acquire("south:tea", "ann", 1), Duration.ofHours(1)));
            };
            as("south", () -> gates.open(GateSpec.of("south:tea", 3)));
            reserve.run();
            reserve.run();
            assertThat(output).doesNotContain("Reservations.cancelOverdue");

            TestGates.passDeadlines((DataSource) databases.get("south"));
            reserve.run();

            assertThat(output).contains("Reservations.cancelOverdue");
            assertThat(reservations.cancelOverdue()).isZero();
            as("south", () -> assertThat(reservations.cancelOverdue()).isEqualTo(2));
        });
    }

    @Test
    void oneKeyInTwoTenantsIsReported(CapturedOutput output) {
        application.run(context -> {
            Gates gates = context.getBean(Gates.class);
            as("north", () -> gates.open(GateSpec.of("tea", 1)));
            as("south", () -> gates.open(GateSpec.of("tea", 2)));

            assertThat(output)
                    .containsOnlyOnce("The gate tea exists in two databases")
                    .contains("Put the tenant into the keys");
        });
    }

    @Test
    void aDatabaseWithoutTheTablesIsNamedAsTheCause() {
        application.run(context -> assertThatThrownBy(
                        () -> as("bare", () -> context.getBean(TenantShop.class).buy("bare", "tea", "ann")))
                .hasMessageContainingAll("lacks the gate's tables", "@DS"));
    }

    @Test
    void aTenantsSchemaOfAnotherVersionSellsNothingAndDelaysNoOtherTenant() {
        new JdbcTemplate((DataSource) databases.get("south")).update("UPDATE sk_token_schema SET version = 99");

        application.run(context -> {
            Gates gates = context.getBean(Gates.class);

            assertThatThrownBy(() -> as("south", () -> gates.open(GateSpec.of("south:tea", 1))))
                    .hasMessageContaining("version 99");
            assertThat(as("north", () -> gates.open(GateSpec.of("north:tea", 1))))
                    .isEqualTo("ok");
        });
    }
}
