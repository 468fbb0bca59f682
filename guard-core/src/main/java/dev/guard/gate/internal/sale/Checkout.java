package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.CartIds;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.GateDefaults;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.hold.AcquireResult;
import dev.guard.gate.internal.hold.Hold;
import dev.guard.gate.internal.hold.HoldStore;
import dev.guard.gate.internal.hold.HoldStoreSync;
import dev.guard.gate.internal.hold.Receipts;
import dev.guard.gate.internal.hold.Stock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Confirms and refunds: SQL first, and the hold store once the transaction is over. */
public final class Checkout {
    private final Ledger ledger;
    private final HoldStoreSync sync;
    private final Receipts receipts;
    private final GateWaits waits;
    private final Shortages shortages;
    private final SharedConfirms shared;
    private final SharedConfirms sharedPending;

    Checkout(
            Ledger ledger,
            HoldStoreSync sync,
            Receipts receipts,
            GateWaits waits,
            Shortages shortages,
            GateDefaults defaults) {
        this.ledger = ledger;
        this.sync = sync;
        this.receipts = receipts;
        this.waits = waits;
        this.shortages = shortages;
        this.shared = new SharedConfirms(
                ledger::sellAndCommit,
                deadline -> ledger.caller(deadline).mayShareCommit(),
                key -> 0,
                waits,
                this::publishCommitted);
        this.sharedPending = new SharedConfirms(
                (key, permits, deadline) -> ledger.pending().claim(key, permits, defaults.holdTtl(), deadline),
                deadline -> false,
                waits::waitingForConnectionSlot,
                waits,
                this::publishCommitted);
    }

    void confirm(Permit permit) {
        Deadline deadline = waits.forBuyer();
        SharedConfirms.Share share = ledger.caller(deadline).mayShareCommit()
                ? shared.confirm(permit, deadline).orElse(null)
                : null;
        if (share == null) {
            confirmAlone(List.of(permit), deadline, () -> ledger.sell(permit, deadline), List::of);
            return;
        }
        throwIfRefused(share.sale(), share.index());
        receipts.sold(permit);
    }

    /** For a caller whose transaction rolls back if this throws. */
    void confirmBeforeCommit(Permit permit) {
        Deadline deadline = waits.forBuyer();
        confirmAlone(List.of(permit), deadline, () -> ledger.sellBeforeCommit(permit, deadline), List::of);
    }

    void confirmAll(List<Permit> permits) {
        Deadline deadline = waits.forBuyer();
        confirmAlone(permits, deadline, () -> ledger.sellAll(permits, deadline), sales -> sales);
    }

    /** Writes a pending claim in a shared commit. False, with nothing done, if this thread cannot. */
    boolean claimPending(Permit permit) {
        Deadline deadline = waits.forBuyer();
        if (!ledger.caller(deadline).mayShareCommit()) {
            return false;
        }
        Optional<SharedConfirms.Share> share = sharedPending.confirm(permit, deadline);
        share.ifPresent(written -> throwIfRefused(written.sale(), written.index()));
        return share.isPresent();
    }

    /**
     * Confirms one permit, or a cart's, with no other buyer's.
     *
     * @param salesOf finds the sales in what {@code sell} returns, as {@link Ledger#sellAll} gives them
     */
    public <T> T confirmAlone(
            List<Permit> permits, Deadline deadline, Supplier<T> sell, Function<T, List<Sale>> salesOf) {
        Caller caller = ledger.caller(deadline);
        T result = waits.atRows(permits, deadline, caller.holdsConnection(), sell);
        List<Sale> sales = salesOf.apply(result);
        sales.forEach(sale -> publishWhenKnown(sale, caller));
        Sale first = sales.get(0);
        try {
            throwIfRefused(first, 0);
            return result;
        } catch (GuardException refusal) {
            if (!CartIds.belongsToACart(permits.get(0).id())) {
                throw refusal;
            }
            permits.forEach(sync::withdraw);
            throw Carts.atGate(first.permits().get(0).key(), refusal);
        }
    }

    private void publishWhenKnown(Sale sale, Caller caller) {
        if (!sale.hasReadGate()) {
            sale.permits().forEach(sync::release);
            return;
        }
        if (!caller.reportsOutcome()) {
            // The hold cannot wait for a commit that Guard will not hear of, or the tokens would count twice.
            publishUncommitted(sale, caller);
            return;
        }
        ledger.afterTransaction(committed -> {
            if (committed) {
                publishCommitted(sale);
                if (sale.isComplete()) {
                    sale.permits().forEach(receipts::sold);
                }
            } else if (!sale.isComplete()) {
                // A sale that was not refused keeps its hold after a rollback, for the caller to retry or release.
                publishUncommitted(sale, caller);
            }
        });
    }

    private void publishCommitted(Sale sale) {
        publish(sale.permits(), sale.after(), sale.ownedAfter());
    }

    /** Drops the hold, and tells the store only what stays true if the transaction rolls back. */
    private void publishUncommitted(Sale sale, Caller caller) {
        if (caller.hasWritten()) {
            sale.permits().forEach(sync::release);
        } else {
            publish(sale.permits(), sale.before(), sale.ownedBefore());
        }
    }

    private void publish(List<Permit> permits, @Nullable GateRow row, Map<String, Long> owned) {
        List<HoldStore.MemberUpdate> updates = permits.stream()
                .map(permit -> new HoldStore.MemberUpdate(permit.member(), Hold.of(permit), owned.get(permit.member())))
                .toList();
        sync.publish(permits.get(0).key(), row, HoldStore.NO_LEASE, updates);
    }

    private void throwIfRefused(Sale sale, int index) {
        GuardException refusal = sale.refusal(index);
        if (refusal == null) {
            return;
        }
        Permit permit = sale.permits().get(index);
        boolean mayComeBack = sale.results().get(index) == ConfirmResult.TOO_FEW
                && shortages.mayEndForConfirm(
                        permit.key(), permit.quantity(), Stock.of(Objects.requireNonNull(sale.after())));
        throw mayComeBack ? AcquireResult.busy() : refusal;
    }

    /** The id is a permit's or a cart's. */
    boolean refund(String id) {
        Deadline deadline = waits.forBuyer();
        List<Permit> sold =
                ledger.claimsToRefund(CartIds.isCart(id) ? CartIds.permitsOf(id) : List.of(id), deadline).stream()
                        .filter(claim -> !claim.refunded())
                        .map(Claim::permit)
                        .sorted(Comparator.comparing(Permit::key))
                        .toList();
        return !sold.isEmpty() && refund(sold, deadline);
    }

    /** For one permit, or a cart's. False if no token has come back. */
    public boolean refund(List<Permit> permits, Deadline deadline) {
        return waits.atRows(
                permits,
                deadline,
                ledger.caller(deadline).holdsConnection(),
                () -> refundWithoutQueueing(permits, deadline, key -> {}));
    }

    /** For the sweep's own threads, which are too few to need a gate's queue. */
    public boolean refundWithoutQueueing(List<Permit> permits, Deadline deadline, Consumer<String> beforeLockingGate) {
        List<Refund> refunds = ledger.refund(permits, deadline, beforeLockingGate);
        ledger.afterTransaction(committed -> {
            if (committed) {
                refunds.forEach(refund -> sync.publishCredit(refund.after(), refund.owned()));
            }
        });
        return !refunds.isEmpty();
    }
}
