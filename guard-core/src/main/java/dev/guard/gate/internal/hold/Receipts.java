package dev.guard.gate.internal.hold;

import dev.guard.GuardException;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Checks;
import dev.guard.gate.internal.PermitIds;
import java.util.function.Supplier;

/**
 * Makes acquiring under the caller's own id repeatable, and refuses the id for any other purchase, with no SQL. A
 * receipt is "held " or "sold " and the encoded permit. Should the store lose one, the ledger still refuses the id.
 */
public final class Receipts {
    private static final String HELD = "held ";
    private static final String SOLD = "sold ";

    private final HoldStore store;
    private final HoldStoreSync sync;

    public Receipts(HoldStore store, HoldStoreSync sync) {
        this.store = store;
        this.sync = sync;
    }

    public static GuardException idTaken() {
        return Checks.invalid("the permit id was used with another gate, member or quantity, or before a reset");
    }

    /**
     * The permit that was sold under the wanted id, or else one from the gate.
     *
     * @param wanted with any epoch
     */
    public Permit acquire(Permit wanted, Supplier<Permit> firstTry, Supplier<Permit> retry) {
        String receipt = store.receipt(wanted.id()).orElse(null);
        if (receipt != null) {
            if (!isFor(receipt, wanted)) {
                throw idTaken();
            }
            return receipt.startsWith(SOLD) ? permitOf(receipt) : retry.get();
        }
        // The receipt comes last, so that a flood of refused ids leaves no keys behind.
        Permit permit = firstTry.get();
        if (!isFor(store.addReceipt(permit.id(), HELD + permit.encode()), permit)) {
            sync.release(permit);
            throw idTaken();
        }
        return permit;
    }

    public void sold(Permit permit) {
        if (!PermitIds.isGenerated(permit.id())) {
            HoldStoreSync.ifReachable(() -> store.putReceipt(permit.id(), SOLD + permit.encode()));
        }
    }

    private static boolean isFor(String receipt, Permit wanted) {
        Permit known = permitOf(receipt);
        return known.key().equals(wanted.key())
                && known.member().equals(wanted.member())
                && known.quantity() == wanted.quantity();
    }

    private static Permit permitOf(String receipt) {
        return Permit.decode(receipt.substring(receipt.indexOf(' ')));
    }
}
