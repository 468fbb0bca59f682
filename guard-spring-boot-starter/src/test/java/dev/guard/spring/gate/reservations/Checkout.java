package dev.guard.spring.gate.reservations;

import dev.guard.gate.Reservation;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.session.GuardUser;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.SeckillGate;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The manual's shop, from the order to the payment's callback. */
@RestController
class Checkout {
    static final String TABLE =
            "CREATE TABLE shop_order (id VARCHAR(64) PRIMARY KEY, buyer VARCHAR(64), state VARCHAR(16))";

    record Line(String sku, int quantity) {}

    record Basket(List<Line> lines) {}

    record Item(String sku, boolean virtual) {}

    record NumberedOrder(String number, List<Item> lines) {}

    @Component
    static class UnpaidOrders implements ReservationHandler {
        private final JdbcTemplate jdbc;

        UnpaidOrders(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Override
        public void cancel(Reservation reservation) {
            jdbc.update(
                    "UPDATE shop_order SET state = 'cancelled' WHERE id = ? AND state = 'unpaid'", reservation.id());
        }
    }

    private final JdbcTemplate jdbc;
    private final Reservations reservations;
    private final TransactionTemplate transaction;

    Checkout(JdbcTemplate jdbc, Reservations reservations, TransactionTemplate transaction) {
        this.jdbc = jdbc;
        this.reservations = reservations;
        this.transaction = transaction;
    }

    @PostMapping("/orders")
    @SeckillGate(key = "#item", payWithin = "15m")
    @Transactional
    String order(GuardUser user, @RequestParam String item) {
        String id = GuardContext.currentPermit().id();
        jdbc.update("INSERT INTO shop_order VALUES (?, ?, 'unpaid')", id, user.id());
        return id;
    }

    @PostMapping("/checkout")
    @SeckillGate(each = "#basket.lines", key = "#{each.sku}", quantity = "#{each.quantity}", payWithin = "15m")
    @Transactional
    String checkOut(GuardUser user, @RequestBody Basket basket) {
        String id = GuardContext.currentCart().id();
        jdbc.update("INSERT INTO shop_order VALUES (?, ?, 'unpaid')", id, user.id());
        return id;
    }

    @PostMapping("/numbered-orders")
    @SeckillGate(
            id = "#order.number",
            each = "#order.lines",
            key = "#{each.sku}",
            condition = "!each.virtual",
            payWithin = "15m")
    @Transactional
    void place(GuardUser user, @RequestBody NumberedOrder order) {
        jdbc.update("INSERT INTO shop_order VALUES (?, ?, 'unpaid')", order.number(), user.id());
    }

    @PostMapping("/payments/callback")
    @AllowAnonymous
    void paid(@RequestParam String id) {
        // Check the payment provider's signature first, and the amount against the order.
        if (jdbc.queryForList("SELECT 1 FROM shop_order WHERE id = ?", id).isEmpty()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND); // The provider calls again.
        }
        transaction.executeWithoutResult(status -> {
            String state = reservations.markPaid(id) ? "paid" : "money_to_return";
            jdbc.update("UPDATE shop_order SET state = ? WHERE id = ? AND state IN ('unpaid', 'cancelled')", state, id);
        });
    }
}
