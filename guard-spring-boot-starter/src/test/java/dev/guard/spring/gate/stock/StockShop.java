package dev.guard.spring.gate.stock;

import dev.guard.gate.Gates;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.gate.StockTable;
import dev.guard.session.GuardUser;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.SeckillGate;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The manual's shop that keeps its own stock. */
@RestController
class StockShop {
    @Configuration
    static class Setup {
        @Bean
        StockTable skus() {
            return StockTable.of("sku:", "product_sku", "id", "stock").onSale("deleted = 0");
        }

        @Bean
        ReservationHandler unpaidOrders(JdbcTemplate jdbc) {
            return order -> jdbc.update(
                    "UPDATE shop_order SET state = 'cancelled' WHERE order_no = ? AND state = 'unpaid'",
                    Long.valueOf(order.id()));
        }
    }

    record Line(long sku, int quantity) {}

    record Basket(long orderNo, List<Line> lines) {}

    record Return(String returnNo, long orderNo, long sku, int quantity) {}

    private final JdbcTemplate jdbc;
    private final Gates gates;
    private final Reservations reservations;
    private final TransactionTemplate transaction;

    StockShop(JdbcTemplate jdbc, Gates gates, Reservations reservations, TransactionTemplate transaction) {
        this.jdbc = jdbc;
        this.gates = gates;
        this.reservations = reservations;
        this.transaction = transaction;
    }

    @PostMapping("/checkout")
    @SeckillGate(
            each = "#basket.lines",
            key = "sku:#{each.sku}",
            quantity = "#{each.quantity}",
            id = "#basket.orderNo",
            payWithin = "15m")
    @Transactional
    void checkOut(GuardUser user, @RequestBody Basket basket) {
        jdbc.update("INSERT INTO shop_order VALUES (?, ?, 'unpaid')", basket.orderNo(), user.id());
        for (Line line : basket.lines()) {
            jdbc.update("INSERT INTO order_line VALUES (?, ?, ?)", basket.orderNo(), line.sku(), line.quantity());
        }
    }

    @PostMapping("/payments/callback")
    @AllowAnonymous
    void paid(@RequestParam long orderNo) {
        // Check the payment provider's signature first, and the amount against the order.
        if (jdbc.queryForList("SELECT 1 FROM shop_order WHERE order_no = ?", orderNo)
                .isEmpty()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND); // The provider calls again.
        }
        transaction.executeWithoutResult(status -> {
            String state = reservations.markPaid(Long.toString(orderNo)) ? "paid" : "money_to_return";
            jdbc.update(
                    "UPDATE shop_order SET state = ? WHERE order_no = ? AND state IN ('unpaid', 'cancelled')",
                    state,
                    orderNo);
        });
    }

    @PostMapping("/returns")
    @RequireLogin(roles = "staff")
    @Transactional
    void takeBack(@RequestBody Return back) {
        if (jdbc.queryForList("SELECT 1 FROM shop_order WHERE order_no = ? AND state = 'paid'", back.orderNo())
                .isEmpty()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "No paid order has this number");
        }
        if (gates.refund(Long.toString(back.orderNo()), "sku:" + back.sku(), back.quantity(), back.returnNo())) {
            jdbc.update("INSERT INTO order_line VALUES (?, ?, ?)", back.orderNo(), back.sku(), -back.quantity());
        }
    }
}
