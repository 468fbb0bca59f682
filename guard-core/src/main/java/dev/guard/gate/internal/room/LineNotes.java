package dev.guard.gate.internal.room;

import dev.guard.GuardException;
import dev.guard.gate.internal.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes each {@link LineNote} to the ledger. A buyer never fails for one: the store soon asks for the next. */
final class LineNotes {
    private static final Logger log = LoggerFactory.getLogger(LineNotes.class);
    private static final Duration MAX_WAIT = Duration.ofSeconds(1);
    private static final Duration INTERVAL = Duration.ofMillis(500);
    private static final int MAX_OWED = 10_000;

    private final Map<String, LineNote> owed = new ConcurrentHashMap<>();
    private final RoomLedger ledger;

    LineNotes(RoomLedger ledger) {
        this.ledger = ledger;
    }

    /**
     * The buyer's thread writes it where it can, since only that is routed to a tenant's database. In the buyer's own
     * transaction it cannot: {@code gate_waiting} would roll the note back.
     */
    void write(String key, LineNote note) {
        owed.remove(key);
        if (!tryToWrite(key, note) && owed.size() < MAX_OWED) {
            owed.put(key, note);
        }
    }

    /** Writes what buyers could not, and returns the time until the next call. With nothing owed it runs no statement. */
    Duration writeOwed() {
        for (String key : List.copyOf(owed.keySet())) {
            LineNote note = owed.remove(key);
            if (note != null) {
                tryToWrite(key, note);
            }
        }
        return INTERVAL;
    }

    private boolean tryToWrite(String key, LineNote note) {
        Deadline deadline = Deadline.after(MAX_WAIT);
        try {
            boolean ownCommit = ledger.caller(deadline).mayShareCommit();
            if (ownCommit) {
                ledger.note(key, note, deadline);
            }
            return ownCommit;
        } catch (GuardException down) {
            log.debug("Could not note that a gate has a line", down);
            return false;
        }
    }
}
