package dev.guard.gate;

import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The size and pace of a gate's line. Buyers who come before the opening are put in a random order, later ones follow
 * by arrival, and every token that is free is offered to the head of the line. So calling faster gains nothing.
 *
 * <p>It is immutable: each setting returns a copy, or refuses a value out of range with {@code invalid_request}.
 *
 * @see GateSpec#waitingRoom(WaitingRoom)
 * @since 0.2.0
 */
public final class WaitingRoom {
    private static final long MAX_PLACES = 1_000_000;
    private static final long MAX_PACE = 100_000;

    private final long places;
    private final @Nullable Long admitPerSecond;

    private WaitingRoom(long places, @Nullable Long admitPerSecond) {
        this.places = places;
        this.admitPerSecond = admitPerSecond;
    }

    /** A room for 1 to 1,000,000 waiters, with no pace. A buyer who finds it full gets {@code gate_room_full}. */
    public static WaitingRoom of(long places) {
        return new WaitingRoom(Bounds.range("number of places", places, 1, MAX_PLACES), null);
    }

    /** Lets 1 to 100,000 buyers a second through, on all nodes together, however many tokens are free. */
    public WaitingRoom admitPerSecond(long buyers) {
        return new WaitingRoom(places, Bounds.range("number of buyers admitted per second", buyers, 1, MAX_PACE));
    }

    /** Empty where only the stock holds buyers back. */
    public OptionalLong admitPerSecond() {
        return admitPerSecond == null ? OptionalLong.empty() : OptionalLong.of(admitPerSecond);
    }

    /** The most members who can wait at once. */
    public long places() {
        return places;
    }

    /** {@link #places()}, for JSON libraries. */
    public long getPlaces() {
        return places;
    }

    /** {@link #admitPerSecond()} or null, for JSON libraries. */
    public @Nullable Long getAdmitPerSecond() {
        return admitPerSecond;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WaitingRoom that
                && places == that.places
                && Objects.equals(admitPerSecond, that.admitPerSecond);
    }

    @Override
    public int hashCode() {
        return Objects.hash(places, admitPerSecond);
    }

    @Override
    public String toString() {
        return "WaitingRoom[" + places + " places" + (admitPerSecond == null ? "" : ", " + admitPerSecond + " a second")
                + "]";
    }
}
