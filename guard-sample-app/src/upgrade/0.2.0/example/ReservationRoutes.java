package example;

import dev.guard.gate.Cart;
import dev.guard.gate.Gates;
import dev.guard.gate.Reservation;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.SeckillGate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Reservations, carts, and orders that never end. */
@RestController
class ReservationRoutes {
    private final Gates gates;
    private final Reservations reservations;
    private final Cancellations cancellations;
    private final JdbcTemplate jdbc;
    private final Set<String> hanging = ConcurrentHashMap.newKeySet();

    ReservationRoutes(Gates gates, Reservations reservations, Cancellations cancellations, JdbcTemplate jdbc) {
        this.gates = gates;
        this.reservations = reservations;
        this.cancellations = cancellations;
        this.jdbc = jdbc;
    }

    @PostMapping("/reservations")
    @SeckillGate(key = "#gate", member = "#member", quantity = "2", payWithin = "1h")
    @Transactional
    String reserve(@RequestParam String gate, @RequestParam String member) {
        return GuardContext.currentPermit().id();
    }

    @PostMapping("/reservations/pay")
    @Transactional
    boolean pay(@RequestParam String id) {
        return reservations.markPaid(id);
    }

    @PostMapping("/reservations/cancel")
    boolean cancel(@RequestParam String id) {
        return reservations.cancel(id);
    }

    @PostMapping("/reservations/extend")
    boolean extend(@RequestParam String id, @RequestParam Duration by) {
        return reservations.extend(id, by);
    }

    @PostMapping("/reservations/break-handler")
    void breakHandler(@RequestParam String id) {
        cancellations.failing.add(id);
    }

    @PostMapping("/carts/acquire")
    String acquireCart(@RequestParam String member, @RequestBody Map<String, Integer> quantities) {
        return gates.acquireAll(member, quantities).encode();
    }

    @PostMapping("/carts/confirm")
    String confirmCart(@RequestParam String cart) {
        gates.confirm(Cart.decode(cart));
        return Cart.decode(cart).id();
    }

    @PostMapping("/carts/reserve")
    @Transactional
    String reserveCart(@RequestParam String cart) {
        reservations.reserve(Cart.decode(cart), Duration.ofHours(1));
        return Cart.decode(cart).id();
    }

    @PostMapping("/carts/release")
    void releaseCart(@RequestParam String cart) {
        gates.release(Cart.decode(cart));
    }

    @PostMapping("/orders/hanging")
    @SeckillGate(key = "#gate", member = "#member")
    @Transactional
    void hang(@RequestParam String gate, @RequestParam String member) throws InterruptedException {
        jdbc.update("INSERT INTO orders VALUES (?, ?, ?)", member, gate, member);
        hanging.add(GuardContext.currentPermit().encode());
        Thread.sleep(Long.MAX_VALUE);
    }

    @GetMapping("/orders/hanging")
    List<String> hangingPermits() {
        return List.copyOf(hanging);
    }

    /** Writes one row for each cancellation that commits. */
    @Component
    static class Cancellations implements ReservationHandler {
        private final Set<String> failing = ConcurrentHashMap.newKeySet();
        private final JdbcTemplate jdbc;

        Cancellations(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @Override
        public void cancel(Reservation reservation) {
            if (failing.contains(reservation.id())) {
                throw new IllegalStateException("The test broke this handler");
            }
            jdbc.update(
                    "INSERT INTO cancellations VALUES (?, ?)",
                    reservation.id(),
                    reservation.member() + (reservation.expired() ? " expired" : " cancelled"));
        }
    }
}
