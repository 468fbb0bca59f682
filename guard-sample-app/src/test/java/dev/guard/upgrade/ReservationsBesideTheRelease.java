package dev.guard.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.gate.Cart;
import dev.guard.gate.Gates;
import dev.guard.gate.Permit;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.spring.gate.internal.GuardGateAutoConfiguration;
import dev.guard.spring.internal.expression.KeyExpressionsAutoConfiguration;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The released application knows no reservations, so a third node, in this JVM, makes them on the migrated tables. */
interface ReservationsBesideTheRelease extends TwoReleases, SharedGates {
    @Test
    default void aReservationIsASaleToTheReleaseUntilItIsCancelled() {
        String gate = open(oldNode(), "tokens=3&limit=1");
        String key = gate.substring("/gates/".length());
        String soldByTheRelease = buy(oldNode(), gate, "ann");

        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        GuardStoreAutoConfiguration.class,
                        KeyExpressionsAutoConfiguration.class,
                        GuardGateAutoConfiguration.class))
                .withPropertyValues("guard.store=memory", "guard.jdbc.initialize-schema=never")
                .withBean(DataSource.class, sql()::getDataSource)
                .withBean(ReservationHandler.class, () -> reservation -> {})
                .run(context -> {
                    Gates gates = context.getBean(Gates.class);
                    Reservations reservations = context.getBean(Reservations.class);
                    Cart cancelled = gates.acquireAll("bob", Map.of(key, 1));
                    Permit refunded = gates.acquire(key, "cat", 1);
                    reservations.reserve(cancelled, Duration.ofHours(1));
                    reservations.reserve(refunded, Duration.ofHours(1));
                    assertThat(describe(oldNode(), gate).path("remaining").asInt())
                            .isZero();

                    ok(oldNode().post(gate + "/refund?id=" + refunded.id()));

                    assertThat(List.of(soldByTheRelease, refunded.id()))
                            .map(reservations::markPaid)
                            .containsExactly(true, false);
                    assertThat(List.of(cancelled.id(), refunded.id())).allMatch(reservations::cancel);
                    assertThat(describe(oldNode(), gate).path("remaining").asInt())
                            .isEqualTo(2);
                });
    }
}
