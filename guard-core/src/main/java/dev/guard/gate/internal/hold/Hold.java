package dev.guard.gate.internal.hold;

import dev.guard.gate.Permit;
import dev.guard.gate.internal.PermitIds;
import dev.guard.internal.support.KeyText;

/**
 * A permit as the hold store knows it.
 *
 * @param name starts with the quantity and a colon, and has no white space
 * @param chosenId whether the caller chose the permit's id, and so may ask for the same hold again
 */
public record Hold(String name, int quantity, boolean chosenId) {
    public static Hold of(Permit permit) {
        return of(permit.id(), permit.member(), permit.quantity());
    }

    public static Hold of(String permitId, String member, int quantity) {
        boolean chosenId = !PermitIds.isGenerated(permitId);
        // Two members may choose one id. The one who is refused must not drop the other's hold.
        String owner = chosenId ? permitId + '\0' + member : permitId;
        return new Hold(quantity + ":" + KeyText.tail(owner), quantity, chosenId);
    }
}
