package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.internal.GateWaits;
import org.jspecify.annotations.Nullable;

/** With no transaction, the token is sold before the method runs, and refunded if the call fails. */
final class ConfirmationInAdvance implements Confirmation {
    private final Refunds refunds;
    private final Permits goods;
    private boolean paid;
    private boolean givenBack;
    private volatile boolean refunded;
    private @Nullable GuardException refusal;

    /** What an earlier try of the same call has paid stays paid. */
    ConfirmationInAdvance(Refunds refunds, Permits goods, @Nullable Confirmation earlierTry) {
        this.refunds = refunds;
        this.goods = goods;
        this.paid = earlierTry instanceof ConfirmationInAdvance earlier && earlier.paid;
    }

    @Override
    public void beforeBody() {
        try {
            goods.sell();
            paid = true;
        } catch (GuardException refused) {
            refusal = refused;
            throw refused;
        }
    }

    @Override
    public void giveBack() {
        givenBack = true;
    }

    @Override
    public void bodyThrew(Throwable failure, boolean spendsToken) {}

    @Override
    public @Nullable GuardException refusal() {
        return refusal;
    }

    @Override
    public void callEnded(boolean returned) {
        if (!paid) {
            goods.release();
            if (refusal != null
                    && refusal.refusal() == Refusal.STORE_UNAVAILABLE
                    && !GateWaits.refusedInAQueue(refusal)) {
                // The database may have committed the sale although its answer never came.
                refunds.refundLater(goods);
            }
        } else if (givenBack) {
            refund();
        }
    }

    @Override
    public void workFailed() {
        if (paid) {
            refund();
        }
    }

    private void refund() {
        if (!refunded) {
            refunded = true;
            refunds.refund(goods);
        }
    }

    @Override
    public boolean soldNothing() {
        return !paid || refunded || givenBack;
    }
}
