package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses, for each order, between a pending claim and a confirm inside the order's transaction. */
public final class OrderSales {

    private static final Logger log = LoggerFactory.getLogger(OrderSales.class);

    /** A pending claim costs a second commit. That pays off once about this many other orders want the gate's row. */
    private static final int CROWD = 4;

    /** No hold time that is of any use is shorter. */
    private static final Duration QUICK_ORDER = Duration.ofMillis(500);

    private final Map<String, Integer> runningByGate = new ConcurrentHashMap<>();
    private final Ledger ledger;
    private final Checkout checkout;
    private final PendingClaims pending;
    private final Shortages shortages;
    private final GateWaits waits;
    private final Decisions decisions;

    OrderSales(
            Ledger ledger,
            Checkout checkout,
            PendingClaims pending,
            Shortages shortages,
            GateWaits waits,
            Decisions decisions) {
        this.decisions = decisions;
        this.ledger = ledger;
        this.checkout = checkout;
        this.pending = pending;
        this.shortages = shortages;
        this.waits = waits;
    }

    /** The last step of an order's transaction. */
    public interface LastStep {
        /** Returns false if the claim is no longer pending. The arguments are those of {@link PendingLedger#complete}. */
        boolean completePendingClaim(boolean mayBeSwept, Deadline deadline);

        /** For an order that has no pending claim. */
        void confirm();
    }

    /** An order that is sold for good at its commit. */
    OrderSale begin(Permit permit) {
        return begin(permit, "confirm", new LastStep() {
            @Override
            public boolean completePendingClaim(boolean mayBeSwept, Deadline deadline) {
                return ledger.pending().complete(permit, mayBeSwept, deadline);
            }

            @Override
            public void confirm() {
                checkout.confirmBeforeCommit(permit);
            }
        });
    }

    /** The outcome is counted under the name of the operation. */
    public OrderSale begin(Permit permit, String operation, LastStep lastStep) {
        return new Running(permit, operation, lastStep);
    }

    private final class Running implements OrderSale {

        private final Permit permit;
        private final String operation;
        private final LastStep lastStep;
        private final Deadline quick = Deadline.after(QUICK_ORDER);
        private boolean counted;
        private boolean isPending;
        private boolean committed;

        Running(Permit permit, String operation, LastStep lastStep) {
            this.permit = permit;
            this.operation = operation;
            this.lastStep = lastStep;
        }

        @Override
        public boolean beforeTransaction() {
            counted = true;
            int others = runningByGate.merge(permit.key(), 1, Integer::sum) - 1;
            try {

                isPending = others >= CROWD && PendingClaims.isPossibleFor(permit) && checkout.claimPending(permit);
                return isPending;
            } catch (GuardException refusal) {
                if (refusal.refusal() == Refusal.STORE_UNAVAILABLE && !GateWaits.refusedInAQueue(refusal)) {
                    // The database may have committed the claim although its answer never came.
                    pending.eraseSoon(permit);
                }
                decisions.refused(operation, refusal);
                throw refusal;
            }
        }

        @Override
        public void beforeCommit() {
            try {
                // A claim that is no longer pending was swept, or voided by a reset. The confirm then decides afresh.
                if (!isPending || !lastStep.completePendingClaim(quick.hasPassed(), waits.forBuyer())) {
                    lastStep.confirm();
                }
            } catch (GuardException refusal) {
                decisions.refused(operation, refusal);
                throw refusal;
            }
            decisions.allowed(operation);
            if (isPending) {
                ledger.afterTransaction(succeeded -> committed = succeeded);
            }
        }

        @Override
        public void end() {
            if (counted) {
                runningByGate.compute(permit.key(), (key, count) -> count == null || count == 1 ? null : count - 1);
            }
            if (!isPending) {
                return;
            }
            try {
                if (!committed && !pending.erase(permit, waits.forBuyer())) {
                    pending.eraseSoon(permit);
                }
            } catch (RuntimeException e) {
                log.error("Could not erase the pending claim {}. A sweep will try again.", permit.id(), e);
            }
            shortages.pendingClaimEnded(permit.key());
        }
    }
}
