package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.LineNote;
import dev.guard.gate.internal.RoomLedger;
import dev.guard.gate.internal.RoomReading;
import java.util.Optional;

/** Waiting rooms, as rows of {@link RoomTable}. */
record JdbcRoomLedger(Transactions transactions) implements RoomLedger {

    @Override
    public Optional<RoomReading> read(String key, Deadline deadline) {
        return transactions.read(deadline, sql -> new RoomTable(sql).read(key));
    }

    @Override
    public void note(String key, LineNote note, Deadline deadline) {
        transactions.write(deadline, sql -> new RoomTable(sql).note(key, note));
    }
}
