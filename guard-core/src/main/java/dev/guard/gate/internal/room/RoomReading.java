package dev.guard.gate.internal.room;

/**
 * A gate's waiting room and its stock, from one statement and so of one instant.
 *
 * @param places 0 if the room was removed
 * @param pace 0 for none
 * @param unsold the tokens that remain, and the returning ones
 * @param returning the tokens of pending claims and unpaid reservations; too high a number if there are very many
 * @param notedAt with {@code notedWait}, the latest {@link LineNote}
 */
public record RoomReading(
        long epoch,
        long version,
        long places,
        long pace,
        long salt,
        long unsold,
        long returning,
        long notedAt,
        long notedWait) {

    /** The same, but it cannot end the line. */
    RoomReading inDoubt() {
        return new RoomReading(
                epoch, version, places, pace, salt, Math.max(unsold, 1), Math.max(returning, 1), notedAt, notedWait);
    }
}
