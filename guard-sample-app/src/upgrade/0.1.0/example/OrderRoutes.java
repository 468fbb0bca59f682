package example;

import dev.guard.gate.Gates;
import dev.guard.gate.Permit;
import dev.guard.session.GuardUser;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.SeckillGate;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Orders of one token each, in a table of the application's own. */
@RestController
@RequestMapping("/orders")
class OrderRoutes {
    private final Gates gates;
    private final JdbcTemplate jdbc;

    OrderRoutes(Gates gates, JdbcTemplate jdbc) {
        this.gates = gates;
        this.jdbc = jdbc;
    }

    @PostMapping("/in-transaction")
    @SeckillGate(key = "#{#gate}")
    @Transactional
    String inTransaction(GuardUser user, @RequestParam String gate, @RequestParam boolean pays) {
        String id = insert(GuardContext.currentPermit());
        charge(pays);
        return id;
    }

    @PostMapping("/without-transaction")
    @SeckillGate(key = "#gate", member = "#{#user.id}", quantity = "1", spendOn = ArithmeticException.class)
    String withoutTransaction(GuardUser user, @RequestParam String gate, @RequestParam boolean pays) {
        charge(pays);
        return insert(GuardContext.currentPermit());
    }

    /** True if this call returned the token. Only Guard keeps two cancellations of one order from both doing so. */
    @PostMapping("/cancel")
    @Transactional
    boolean cancel(@RequestParam String id) {
        jdbc.update("DELETE FROM orders WHERE id = ?", id);
        return gates.refund(id);
    }

    private String insert(Permit permit) {
        jdbc.update("INSERT INTO orders VALUES (?, ?, ?)", permit.id(), permit.key(), permit.member());
        return permit.id();
    }

    private static void charge(boolean pays) {
        if (!pays) {
            throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
        }
    }
}
