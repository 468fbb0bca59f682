package dev.guard.gate.internal.room;

/**
 * The ledger's record that a line was in use, by which the store tells a line that it has lost from none.
 *
 * @param time in milliseconds on the store's clock
 * @param longestWait the milliseconds within which every waiter calls again; 0 if there was no line
 */
public record LineNote(long epoch, long time, long longestWait) {}
