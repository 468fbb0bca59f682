package dev.guard.spring.actuate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.WaitingRoom;
import dev.guard.gate.internal.Checks;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operator's change to a gate's waiting room. A setting that is null stays as it is, and one that is 0 is removed. */
record RoomChange(@Nullable Long places, @Nullable Long admitPerSecond) {

    static RoomChange of(@Nullable String places, @Nullable String admitPerSecond) {
        if (places == null && admitPerSecond == null) {
            throw Checks.invalid("Give places, admitPerSecond or both.");
        }
        return new RoomChange(number("places", places), number("admitPerSecond", admitPerSecond));
    }

    private static @Nullable Long number(String name, @Nullable String text) {
        try {
            return text == null ? null : Long.valueOf(text.strip());
        } catch (NumberFormatException notANumber) {
            throw Checks.invalid(name + " must be a whole number.");
        }
    }

    void applyTo(Gates gates, String key) {
        gates.amend(key, spec -> spec.waitingRoom(changed(spec.waitingRoom().orElse(null))));
    }

    private @Nullable WaitingRoom changed(@Nullable WaitingRoom old) {
        if (places == null && old == null) {
            throw Checks.invalid("The gate has no waiting room yet, so give its places too.");
        }
        long size = places != null ? places : Objects.requireNonNull(old).places();
        long pace = admitPerSecond != null
                ? admitPerSecond
                : old == null ? 0 : old.admitPerSecond().orElse(0);
        if (size == 0) {
            return null;
        }
        return pace == 0 ? WaitingRoom.of(size) : WaitingRoom.of(size).admitPerSecond(pace);
    }
}
