package dev.guard.spring.gate.reservations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.gate.GateSpec;
import dev.guard.gate.GateStatus;
import dev.guard.gate.Gates;
import dev.guard.gate.ReservationEvent;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.actuate.internal.Actuator;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.event.EventListener;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The manual's shop over HTTP, with Guard's own sweep running. */
class CheckoutTest {
    private static final Map<String, Runnable> beforeCancelling = new ConcurrentHashMap<>();
    private static final List<ReservationEvent> events = new CopyOnWriteArrayList<>();
    private static final AtomicInteger opened = new AtomicInteger();

    @AutoClose
    private static final WebApp app = Actuator.app(Checkout.class, Trouble.class, Coupons.class, ShortCallback.class)
            .withDatabase(Database.MARIADB.create())
            .withRedis(RedisServer.shared(), "guard:checkout:")
            .with(Actuator.SECRET, "guard.actuator.write-role=ops", "guard.gate.cooldown=1h")
            .with("logging.level.dev.guard.gate.internal.reservation.SweepLane=off")
            .start();

    private final Gates gates = app.bean(Gates.class);
    private final Reservations reservations = app.bean(Reservations.class);
    private final JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
    private final String tea = open("tea");
    private final String cup = open("cup");

    static class Trouble {
        @Bean
        @Primary
        ReservationHandler troubledHandler(Checkout.UnpaidOrders orders) {
            return reservation -> {
                beforeCancelling.getOrDefault(reservation.id(), () -> {}).run();
                orders.cancel(reservation);
            };
        }

        @Bean
        Checkout.UnpaidOrders orders(JdbcTemplate jdbc) {
            return new Checkout.UnpaidOrders(jdbc);
        }

        @EventListener
        void note(ReservationEvent event) {
            events.add(event);
        }
    }

    /** The callback in the manual of 0.2.0, which does not look for its order. */
    @RestController
    @RequestMapping("/short")
    static class ShortCallback {
        private final JdbcTemplate jdbc;
        private final Reservations reservations;

        ShortCallback(JdbcTemplate jdbc, Reservations reservations) {
            this.jdbc = jdbc;
            this.reservations = reservations;
        }

        @PostMapping("/payments/callback")
        @AllowAnonymous
        @Transactional
        void paid(@RequestParam String id) {
            // Check the payment provider's signature and the amount first.
            if (reservations.markPaid(id)) {
                jdbc.update("UPDATE shop_order SET state = 'paid' WHERE id = ? AND state = 'unpaid'", id);
            } else {
                jdbc.update(
                        "UPDATE shop_order SET state = 'money_to_return' WHERE id = ? AND state IN ('unpaid', 'cancelled')",
                        id);
            }
        }
    }

    static class Coupons {
        @SeckillGate(each = "#wanted", key = "#{each.key}", quantity = "#{each.value}", member = "ann")
        public void takeWithNoTransaction(Map<String, Integer> wanted, Runnable body) {
            body.run();
        }

        @SeckillGate(each = "#keys", key = "#{each}", member = "ann", payWithin = "1h")
        @Transactional
        public void reserve(List<String> keys, Runnable body) {
            body.run();
        }

        @SeckillGate(each = "#keys", key = "#{each}", member = "ann")
        @Transactional
        public void take(String[] keys, Runnable body) {
            body.run();
        }
    }

    @BeforeAll
    static void createOrders() {
        app.bean(JdbcTemplate.class).execute(Checkout.TABLE);
    }

    private String open(String name) {
        String key = name + opened.incrementAndGet();
        gates.open(GateSpec.of(key, 5));
        return key;
    }

    private static Http as(String user) {
        return app.http()
                .bearer(app.bean(Sessions.class)
                        .login(Login.of(user).roles("ops"))
                        .accessToken());
    }

    private String order(String user, String item) {
        return as(user).post("/orders?item=" + item).body();
    }

    private static Http.Response checkOut(String user, Checkout.Line... lines) {
        return as(user).post("/checkout", new Checkout.Basket(Arrays.asList(lines)));
    }

    private String stateOf(String id) {
        return jdbc.queryForObject("SELECT state FROM shop_order WHERE id = ?", String.class, id);
    }

    private void letFallDue(String... ids) {
        assertThat(ids).allMatch(id -> reservations.extend(id, Duration.ofMillis(1)));
    }

    private void awaitCancelled(String id) {
        await().atMost(Duration.ofSeconds(25)).until(() -> stateOf(id).equals("cancelled"));
    }

    @Test
    void aPaidOrderStaysAndAnUnpaidCartGivesItsStockBack() {
        String paid = order("ann", tea);
        String cart = checkOut("bob", new Checkout.Line(tea, 1), new Checkout.Line(cup, 2), new Checkout.Line(tea, 3))
                .body();
        assertThat(as("cat").post("/orders?item=" + tea).code()).isEqualTo("gate_sold_out");
        assertThat(as("ops")
                        .get("/actuator/guard/gate?key=" + tea)
                        .json()
                        .path("unpaid")
                        .asInt())
                .isEqualTo(5);

        app.http().post("/payments/callback?id=" + paid);
        letFallDue(cart);
        awaitCancelled(cart);
        app.http().post("/payments/callback?id=" + cart);

        assertThat(List.of(stateOf(paid), stateOf(cart))).containsExactly("paid", "money_to_return");
        assertThat(gates.remaining(List.of(tea, cup))).isEqualTo(Map.of(tea, 4L, cup, 5L));
        await().untilAsserted(() -> assertThat(events)
                .filteredOn(event -> event.id().equals(cart))
                .extracting(ReservationEvent::type)
                .containsExactly(ReservationEvent.Type.RESERVED, ReservationEvent.Type.EXPIRED));
        assertThat(as("cat").post("/orders?item=" + tea).status()).isEqualTo(200);
    }

    @Test
    void aCallbackThatComesBeforeItsOrdersCommitIsAskedToComeAgain() {
        List<String> ids = new ArrayList<>();
        app.bean(Coupons.class).reserve(List.of(tea), () -> {
            String id = GuardContext.currentCart().id();
            ids.add(id);
            jdbc.update("INSERT INTO shop_order VALUES (?, 'ann', 'unpaid')", id);
            assertThat(app.http().post("/payments/callback?id=" + id).status()).isEqualTo(404);
        });
        ids.add(order("bob", tea));

        app.http().post("/payments/callback?id=" + ids.get(0));
        app.http().post("/short/payments/callback?id=" + ids.get(1));

        assertThat(ids).map(this::stateOf).containsOnly("paid");
    }

    @Test
    void aRefusedCartNamesItsGateAndMayBeSentAgainAtOnce() {
        Http.Response refused = checkOut("ann", new Checkout.Line(cup, 1), new Checkout.Line(tea, 6));

        assertThat(refused.code()).isEqualTo("gate_sold_out");
        assertThat(refused.json().path("gate").asText()).isEqualTo(tea);
        assertThat(refused.json().path("remaining").numberValue()).isEqualTo(5);
        assertThat(checkOut("ann", new Checkout.Line(cup, 5), new Checkout.Line(tea, 5))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aCartThatCannotBeRightIsA400ThatSaysWhy() {
        Checkout.Line one = new Checkout.Line(tea, 1);
        Map<List<Checkout.Line>, String> reasons = Map.of(
                List.of(), "1 to 100 gates",
                List.of(new Checkout.Line(tea, 0)), "not 0",
                List.of(new Checkout.Line(tea, 3), new Checkout.Line(tea, -1)), "not -1",
                List.of(one, new Checkout.Line(tea, Integer.MAX_VALUE)), "not 2147483648",
                IntStream.range(0, 101)
                                .mapToObj(gate -> new Checkout.Line("sku" + gate, 1))
                                .toList(),
                        "1 to 100 gates",
                Collections.nCopies(1001, one), "at most 1000 lines",
                Arrays.asList(one, null), "each.sku has no value");

        reasons.forEach((lines, reason) -> {
            Http.Response response = checkOut("ann", lines.toArray(Checkout.Line[]::new));
            assertThat(response.code()).isEqualTo("invalid_request");
            assertThat(response.json().path("reason").asText()).contains(reason);
        });
        assertThat(as("ann").post("/checkout", Map.of()).code()).isEqualTo("invalid_request");
        assertThat(gates.status(tea))
                .extracting(GateStatus::held, GateStatus::sold)
                .containsOnly(0L);
    }

    @Test
    void aCartWithNoDeadlineFollowsItsMethodWithOrWithoutATransaction() {
        Coupons coupons = app.bean(Coupons.class);
        List.of(tea, cup).forEach(key -> gates.amend(key, spec -> spec.cooldown(Duration.ZERO)));
        Runnable giveBack = () -> gates.release(GuardContext.currentCart());
        Runnable fail = GuardContext::currentPermit;

        for (Consumer<Runnable> take : List.<Consumer<Runnable>>of(
                body -> coupons.takeWithNoTransaction(Map.of(tea, 2, cup, 1), body),
                body -> coupons.take(new String[] {tea, cup, tea}, body))) {
            assertThatThrownBy(() -> take.accept(fail)).hasMessageContaining("has a cart instead");
            take.accept(giveBack);
            take.accept(() -> {});
        }

        assertThat(gates.status(tea))
                .extracting(GateStatus::sold, GateStatus::held, GateStatus::unpaid)
                .containsExactly(4L, 0L, 0L);
        assertThat(gates.status(cup).sold()).isEqualTo(2);
    }

    @Test
    void aHandlerThatThrowsOrHangsDelaysNoOtherAndShowsInTheMeters() {
        String throwing = order("ann", tea);
        String hanging = order("bob", tea);
        String healthy = order("cat", tea);
        CompletableFuture<Void> mayGoOn = new CompletableFuture<>();
        beforeCancelling.put(throwing, () -> {
            throw new IllegalStateException("always");
        });
        beforeCancelling.put(hanging, mayGoOn::join);
        MeterRegistry meters = app.bean(MeterRegistry.class);

        try {
            letFallDue(throwing, hanging, healthy);
            awaitCancelled(healthy);
            await().until(() ->
                    meters.counter("guard.reservations.handler.failures").count() >= 2);
            assertThat(meters.get("guard.reservations.overdue").gauge().value()).isEqualTo(2);
            assertThat(meters.get("guard.reservations.open").gauge().value()).isGreaterThanOrEqualTo(2);
            assertThat(as("ops").get("/actuator/guard/reservations").json().path("failing"))
                    .extracting(JsonNode::asText)
                    .containsExactly(throwing);
        } finally {
            mayGoOn.complete(null);
            beforeCancelling.clear();
        }
        awaitCancelled(hanging);
        awaitCancelled(throwing);
    }

    @Test
    void aLockedGateOrAPaymentThatLingersDelaysNoOther() throws SQLException {
        List<String> stuck = List.of(order("ann", tea), order("bob", tea), order("cat", tea), order("ann", cup));
        String healthy = order("bob", cup);

        try (Connection other = app.bean(DataSource.class).getConnection();
                Statement sql = other.createStatement()) {
            other.setAutoCommit(false);
            sql.execute("SELECT 1 FROM sk_token WHERE gate_key = '" + tea + "' FOR UPDATE");
            letFallDue(stuck.toArray(String[]::new));
            sql.execute("SELECT 1 FROM sk_token_reservation WHERE permit_id = '" + stuck.get(3) + "' FOR UPDATE");
            letFallDue(healthy);
            awaitCancelled(healthy);
            other.rollback();
        }

        stuck.forEach(this::awaitCancelled);
        assertThat(gates.remaining(List.of(tea, cup)).values()).containsOnly(5L);
    }

    @Test
    void cartsThatWaitForALockedGateDoNotKeepTheirOtherGateWaiting() throws SQLException {
        List<String> carts = Stream.of("ann", "bob", "cat", "dan")
                .map(buyer -> checkOut(buyer, new Checkout.Line(cup, 1), new Checkout.Line(tea, 1))
                        .body())
                .toList();
        String healthy = order("eve", cup);
        AtomicInteger handled = new AtomicInteger();
        carts.forEach(cart -> beforeCancelling.put(cart, handled::incrementAndGet));

        try (Connection other = app.bean(DataSource.class).getConnection();
                Statement sql = other.createStatement()) {
            other.setAutoCommit(false);
            sql.execute("SELECT 1 FROM sk_token WHERE gate_key = '" + tea + "' FOR UPDATE");
            letFallDue(carts.toArray(String[]::new));
            letFallDue(healthy);
            awaitCancelled(healthy);
            assertThat(handled).as("carts that have waited for the gate").hasValueLessThan(carts.size());
            other.rollback();
        }
        carts.forEach(this::awaitCancelled);
    }

    @Test
    void anOrderThatIsPaidAtOnceHasToBeReservedFirst() {
        Coupons coupons = app.bean(Coupons.class);
        Runnable pay = () -> assertThat(
                        reservations.markPaid(GuardContext.currentCart().id()))
                .isTrue();

        assertThatThrownBy(() -> coupons.reserve(List.of(cup), pay)).hasMessageContaining("Reservations.reserve");
        coupons.reserve(List.of(tea), () -> {
            reservations.reserve(GuardContext.currentCart(), Duration.ofMinutes(1));
            pay.run();
        });

        assertThat(gates.status(tea))
                .extracting(GateStatus::sold, GateStatus::unpaid)
                .containsExactly(1L, 0L);
    }

    @Test
    void aNumberedOrderIsPlacedOnceAndAnOperatorFindsAndCancelsItByItsNumber() {
        Checkout.NumberedOrder order = new Checkout.NumberedOrder(
                "N1", List.of(new Checkout.Item(tea, false), new Checkout.Item("gift card", true)));

        assertThat(as("ann").post("/numbered-orders", order).status()).isEqualTo(200);
        assertThat(as("ann").post("/numbered-orders", order).code()).isEqualTo("duplicate_request");

        JsonNode found = as("ops").get("/actuator/guard/reservation?id=N1").json();
        assertThat(found.path("state").asText()).isEqualTo("UNPAID");
        assertThat(found.path("claims").findValuesAsText("key")).containsExactly(tea);
        assertThat(as("ops").get("/actuator/guard/reservation?id=N2").code()).isEqualTo("invalid_request");
        as("ops").post("/actuator/guard/cancel-reservation", Map.of("id", "N1"));
        assertThat(stateOf("N1")).isEqualTo("cancelled");
        assertThat(app.bean(MeterRegistry.class)
                        .get("guard.decisions")
                        .tags("name", "order_id", "outcome", "duplicate_request")
                        .counter()
                        .count())
                .isOne();
    }

    @Test
    void anOperatorCancelsAReservation() {
        Map<String, String> body = Map.of("id", order("ann", tea));

        assertThat(as("ops").post("/actuator/guard/cancel-reservation", body).status())
                .isEqualTo(204);

        assertThat(stateOf(body.get("id"))).isEqualTo("cancelled");
        assertThat(as("ops").post("/actuator/guard/cancel-reservation", body).code())
                .isEqualTo("invalid_request");
    }
}
