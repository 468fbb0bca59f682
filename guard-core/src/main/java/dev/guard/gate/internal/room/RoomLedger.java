package dev.guard.gate.internal.room;

import dev.guard.gate.internal.Caller;
import dev.guard.gate.internal.Deadline;
import java.util.Optional;

/** The part of the ledger that waiting rooms use while a sale runs. No method waits for the gate's row. */
public interface RoomLedger {

    Caller caller(Deadline deadline);

    /** Empty if there is no such gate. It takes no lock, so the reading may be out of date. */
    Optional<RoomReading> read(String key, Deadline deadline);

    /** Does nothing if the gate has been reset since. */
    void note(String key, LineNote note, Deadline deadline);
}
