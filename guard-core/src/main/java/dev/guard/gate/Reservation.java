package dev.guard.gate;

import java.util.List;

/**
 * A sale that has ended unpaid, as a {@link ReservationHandler} is told of it.
 *
 * @param id the id of the permit or the cart
 * @param member who bought
 * @param claims its claims as they stood before this cancellation, in the order of the gates' keys. A claim that was deleted
 *     with its gate is left out, so the list can be empty
 * @param expired true if its deadline ended it, and false if {@link Reservations#cancel} did
 * @since 0.2.0
 */
public record Reservation(String id, String member, List<Claim> claims, boolean expired) {
    public Reservation {
        claims = List.copyOf(claims);
    }

    /** For Guard, and for a handler's test. */
    public static Reservation of(String id, String member, List<Claim> claims, boolean expired) {
        return new Reservation(id, member, claims, expired);
    }
}
