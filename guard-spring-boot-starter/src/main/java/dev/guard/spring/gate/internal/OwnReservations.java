package dev.guard.spring.gate.internal;

import dev.guard.gate.internal.reservation.LedgerReservations;

/** Guard's own reservations, as they are before any proxy or mock is put in the place of the {@code Reservations} bean. */
public record OwnReservations(LedgerReservations reservations) {}
