package dev.guard.spring.gate.internal;

import dev.guard.gate.Cart;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.LedgerGates;
import dev.guard.gate.internal.LedgerReservations;
import dev.guard.gate.internal.OrderSale;
import dev.guard.spring.internal.CurrentPermit;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one call of a {@code @SeckillGate} method buys: a permit or a cart, with or without a deadline to pay. It reaches
 * the ledger through the application's beans, which may not be Guard's own.
 *
 * @param cart null for a single permit
 * @param payWithin null for a sale that is final at once
 */
record Permits(
        GateServices shop,
        List<Permit> permits,
        @Nullable Cart cart,
        @Nullable Duration payWithin) {

    static Permits of(GateServices shop, Permit permit, @Nullable Duration payWithin) {
        return new Permits(shop, List.of(permit), null, payWithin);
    }

    static Permits of(GateServices shop, Cart cart, @Nullable Duration payWithin) {
        return new Permits(shop, cart.permits(), cart, payWithin);
    }

    String id() {
        return cart == null ? first().id() : cart.id();
    }

    /** Its gate's row is the first that a sale locks. */
    Permit first() {
        return permits.get(0);
    }

    /** An application's own beans, or proxies around Guard's, see every sale as a confirm or a reserve. */
    OrderSale beginOrder() {
        if (cart == null && shop.gates() instanceof LedgerGates gates) {
            if (payWithin == null) {
                return gates.beginOrder(first());
            } else if (shop.reservations().get() instanceof LedgerReservations reservations) {
                return reservations.beginOrder(first(), payWithin);
            }
        }
        return OrderSale.byConfirm(this::sell);
    }

    void sell() {
        if (payWithin == null) {
            spend();
        } else if (cart == null) {
            shop.reservations().get().reserve(first(), payWithin);
        } else {
            shop.reservations().get().reserve(cart, payWithin);
        }
    }

    /** Sells with no deadline, as for an attempt that counts although it leaves no order to pay for. */
    void spend() {
        if (cart == null) {
            shop.gates().confirm(first());
        } else {
            shop.gates().confirm(cart);
        }
    }

    void release() {
        if (cart == null) {
            shop.gates().release(first());
        } else {
            shop.gates().release(cart);
        }
    }

    void refund() {
        shop.gates().refund(id());
    }

    void endCooldown() {
        permits.forEach(shop.gates()::endCooldown);
    }

    CurrentPermit makeCurrent(Runnable onRelease) {
        return CurrentPermit.enter(permits, cart, onRelease);
    }
}
