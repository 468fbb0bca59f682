package dev.guard.gate.internal;

import dev.guard.gate.Bounds;
import dev.guard.gate.Cart;
import dev.guard.gate.Permit;
import dev.guard.gate.ReservationEvent;
import dev.guard.gate.Reservations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reservations over a ledger. The documentation of this package explains the protocol. */
public final class LedgerReservations implements Reservations {
    private static final Logger log = LoggerFactory.getLogger(LedgerReservations.class);

    private final Ledger ledger;
    private final Checkout checkout;
    private final OrderSales orders;
    private final GateWaits waits;
    private final Decisions decisions;
    private final ReservationSetup setup;
    private final ReservationEvents events;
    private final Cancellations cancellations;
    private final OverdueReservations overdue;
    private final AtomicBoolean warnedOfNoHandler = new AtomicBoolean();

    LedgerReservations(
            Ledger ledger,
            Checkout checkout,
            OrderSales orders,
            GateWaits waits,
            Decisions decisions,
            ReservationSetup setup) {
        this.ledger = ledger;
        this.checkout = checkout;
        this.orders = orders;
        this.waits = waits;
        this.decisions = decisions;
        this.setup = setup;
        this.events = new ReservationEvents(ledger, setup.listener());
        this.cancellations = new Cancellations(ledger.reservations(), checkout, waits, decisions, setup, events);
        this.overdue = new OverdueReservations(ledger.reservations(), cancellations, waits, setup.group());
    }

    public OverdueReservations overdue() {
        return overdue;
    }

    @Override
    public void reserve(Permit permit, Duration payWithin) {
        decisions.count("reserve", () -> reserve(List.of(CartIds.alone(permit)), terms(payWithin)));
    }

    @Override
    public void reserve(Cart cart, Duration payWithin) {
        decisions.count("reserve", () -> reserve(CartIds.permitsOf(cart), terms(payWithin)));
    }

    private void reserve(List<Permit> permits, ReservationLedger.Terms terms) {
        Deadline deadline = waits.forBuyer();
        AtomicBoolean isNew = new AtomicBoolean();
        checkout.confirmAlone(
                permits,
                deadline,
                () -> ledger.reservations().reserve(permits, terms, deadline, () -> isNew.set(true)));
        if (isNew.get()) {
            events.publishOnCommit(ReservationEvent.Type.RESERVED, permits.get(0));
        }
    }

    /** Stands for {@link #reserve(Permit, Duration)} in an order's transaction, and is faster in a crowd. */
    public OrderSale beginOrder(Permit permit, Duration payWithin) {
        ReservationLedger.Terms terms = terms(payWithin);
        return orders.begin(permit, "reserve", new OrderSales.LastStep() {
            @Override
            public boolean completePendingClaim(boolean mayBeSwept, Deadline deadline) {
                boolean reserved = ledger.pending().complete(permit, terms, mayBeSwept, deadline);
                if (reserved) {
                    events.publishOnCommit(ReservationEvent.Type.RESERVED, permit);
                }
                return reserved;
            }

            @Override
            public void confirm() {
                reserve(List.of(permit), terms);
            }
        });
    }

    private ReservationLedger.Terms terms(Duration payWithin) {
        if (setup.handler() == null && !warnedOfNoHandler.getAndSet(true)) {
            log.warn(
                    "This application makes reservations, but has no ReservationHandler bean. They will never expire, unless another"
                            + " application has one and also the guard.gate.reservation-group {}.",
                    setup.group());
        }
        return new ReservationLedger.Terms(setup.group(), Bounds.fromNow("time to pay", payWithin));
    }

    @Override
    public boolean markPaid(String id) {
        ReservationLedger.Payment payment = ledger.reservations().pay(Bounds.name("id", id), waits.forBuyer());
        if (!payment.stands() && setup.isBeingSold().test(id)) {
            throw new IllegalStateException(
                    "A @SeckillGate method's sale is made at its commit, so it cannot be paid yet."
                            + " For an order that is paid at once, end the method with Reservations.reserve and then markPaid.");
        }
        if (payment.paidNow() != null) {
            events.publishOnCommit(ReservationEvent.Type.PAID, payment.paidNow().permit());
        }
        decisions.note("pay", !payment.stands() ? "too_late" : payment.paidNow() == null ? "ignored" : "allowed");
        return payment.stands();
    }

    @Override
    public boolean cancel(String id) {
        return decisions.allowedOrIgnored("cancel", cancellations.cancel(Bounds.name("id", id)));
    }

    @Override
    public boolean extend(String id, Duration fromNow) {
        Bounds.name("id", id);
        Bounds.fromNow("time to pay", fromNow);
        return decisions.allowedOrIgnored("extend", ledger.reservations().extend(id, fromNow, waits.forBuyer()));
    }

    @Override
    public int cancelOverdue() {
        setup.requireHandler();
        Ledger.Caller caller = ledger.caller(waits.forBuyer());
        if (caller.inTransaction()) {
            // One handler that throws would roll back all the others.
            throw new IllegalStateException("Call Reservations.cancelOverdue outside any transaction.");
        }
        return overdue.cancelAllOnThisThread();
    }
}
