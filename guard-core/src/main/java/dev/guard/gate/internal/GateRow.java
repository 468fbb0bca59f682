package dev.guard.gate.internal;

import dev.guard.gate.Bounds;
import dev.guard.gate.GateSpec;
import dev.guard.gate.WaitingRoom;
import java.security.SecureRandom;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A gate as the ledger has it.
 *
 * @param spec its settings, with the total as the tokens. A row that was read for a sale or a refresh lacks the room.
 * @param version rises with every change
 * @param epoch random rather than counted, so that neither a deleted gate nor a restored database repeats one
 */
public record GateRow(GateSpec spec, long remaining, long version, long epoch, boolean paused, boolean soldOut) {
    private static final SecureRandom random = new SecureRandom();
    private static final long EXACT_IN_LUA = 1L << 53;

    /**
     * When a gate first gets a waiting room, its version jumps to here. The room is in another table, and this is how every
     * reader of the row or of a snapshot learns to look there. So a gate that has never had a room pays no statement and no
     * command for the feature, and a node of 0.1.0, which only adds one to a version, cannot erase the mark.
     */
    static final long FIRST_VERSION_WITH_ROOM = 1L << 50;

    /** A gate at the start of a new epoch. */
    static GateRow starting(GateSpec spec) {
        return new GateRow(
                checked(spec), spec.tokens(), versionFor(spec, 1), random.nextLong(1, EXACT_IN_LUA), false, false);
    }

    private static long versionFor(GateSpec spec, long next) {
        return spec.waitingRoom().isPresent() ? Math.max(next, FIRST_VERSION_WITH_ROOM) : next;
    }

    /** Whether the gate has had a waiting room in this epoch. */
    public boolean mayHaveRoom() {
        return version >= FIRST_VERSION_WITH_ROOM;
    }

    /** The same row, completed with the room that the ledger has for it. */
    public GateRow withRoom(@Nullable WaitingRoom room) {
        return new GateRow(spec.waitingRoom(room), remaining, version, epoch, paused, soldOut);
    }

    public String key() {
        return spec.key();
    }

    /** 0 for none. */
    public long memberLimit() {
        return spec.perMemberLimit().orElse(0);
    }

    /** Members' tokens are counted only where a limit needs them. */
    public boolean countsMembers() {
        return memberLimit() > 0;
    }

    /** False for a gate that never closes. */
    public boolean closedBefore(Instant time) {
        return spec.closesAt().filter(time::isAfter).isPresent();
    }

    GateRow credited(long tokens) {
        return new GateRow(spec, remaining + tokens, version + 1, epoch, paused, soldOut);
    }

    GateRow restocked(long delta) {
        long change = Math.max(delta, -remaining);
        if (change > Bounds.MAX_TOKENS - spec.tokens()) {
            throw Checks.invalid("a gate has at most " + Bounds.MAX_TOKENS + " tokens");
        }
        GateSpec resized = GateSpec.of(key(), spec.tokens() + change)
                .opensAt(spec.opensAt().orElse(null))
                .closesAt(spec.closesAt().orElse(null))
                .cooldown(spec.cooldown().orElse(null))
                .holdTtl(spec.holdTtl().orElse(null))
                .waitingRoom(spec.waitingRoom().orElse(null));
        GateSpec limited = memberLimit() == 0 ? resized : resized.perMemberLimit(memberLimit());
        return new GateRow(limited, remaining + change, version + 1, epoch, paused, soldOut);
    }

    GateRow amended(GateSpec changed) {
        if (!changed.key().equals(key()) || changed.tokens() != spec.tokens()) {
            throw Checks.invalid("amend changes neither key nor tokens; restock changes the tokens");
        }
        return new GateRow(checked(changed), remaining, versionFor(changed, version + 1), epoch, paused, soldOut);
    }

    GateRow flagged(boolean nowPaused, boolean nowSoldOut) {
        return nowPaused == paused && nowSoldOut == soldOut
                ? this
                : new GateRow(spec, remaining, version + 1, epoch, nowPaused, nowSoldOut);
    }

    private static GateSpec checked(GateSpec spec) {
        if (spec.opensAt().isPresent()
                && spec.closesAt().isPresent()
                && !spec.opensAt().get().isBefore(spec.closesAt().get())) {
            throw Checks.invalid("a gate must open before it closes");
        }
        return spec;
    }
}
