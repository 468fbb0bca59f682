package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.internal.Checks;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.hold.AcquireResult;
import dev.guard.gate.internal.hold.Receipts;
import org.jspecify.annotations.Nullable;

/** How the confirm of one permit ended. {@link Sale} decides it. */
public enum ConfirmResult {
    SOLD,
    SOLD_EARLIER,
    NO_GATE,
    ID_TAKEN,
    PAST_EPOCH,
    REFUNDED,
    /** Its reservation has ended unpaid. */
    CANCELLED,
    /** It was to be reserved, but a confirm has sold it with no deadline. */
    SOLD_FOR_GOOD,
    OVER_MEMBER_LIMIT,
    TOO_FEW;

    boolean isSold() {
        return this == SOLD || this == SOLD_EARLIER;
    }

    /** Null if the permit is sold. */
    @Nullable
    GuardException refusal(String key, @Nullable GateRow gate) {
        return switch (this) {
            case SOLD, SOLD_EARLIER -> null;
            case NO_GATE -> Checks.unknownGate(key);
            case ID_TAKEN -> Receipts.idTaken();
            case PAST_EPOCH -> GuardException.of(Refusal.GATE_CLOSED, "the permit is from before a reset");
            case REFUNDED -> GuardException.of(Refusal.GATE_CLOSED, "the permit was refunded");
            case CANCELLED -> GuardException.of(Refusal.GATE_CLOSED, "the reservation was cancelled");
            case SOLD_FOR_GOOD -> Checks.invalid("the permit was confirmed with no deadline, so it cannot be reserved");
            case OVER_MEMBER_LIMIT -> GuardException.of(Refusal.GATE_MEMBER_LIMIT);
            case TOO_FEW -> AcquireResult.tooFew(gate == null ? 0 : gate.remaining());
        };
    }
}
