package dev.guard.session.internal;

import java.util.List;
import java.util.Locale;

/**
 * A change to a user's record, in a form that {@code replay.lua} can apply again at any later time.
 *
 * @param key the record's
 * @param subject of two changes to a record with the same kind and subject, the one with the later stamp does all that the
 *     other does
 * @param stamp see {@code stamps.lua}
 * @param args the script's
 */
record Change(String key, Kind kind, String subject, long stamp, List<String> args) {
    /** In the order in which a full {@link Journal} drops them. */
    enum Kind {
        REPLACEMENT,
        DATA,
        LOGOUT,
        ROLES,
        KICK,
        BAN;

        /** For meters. */
        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** One session has ended. The status says why, as in {@code record.lua}. */
    static Change closed(String key, String sessionId, String status) {
        Kind kind = status.equals("k") ? Kind.KICK : Kind.LOGOUT;
        return new Change(key, kind, sessionId, 0, List.of("close", "*", "0", sessionId, status));
    }

    /**
     * The sessions from before this stamp have been replaced. A login always replaces the oldest, so one change stands for all
     * the user's earlier logins too.
     *
     * @param device empty for every device
     */
    static Change replaced(String key, String marks, long stamp, String device) {
        return new Change(
                key, Kind.REPLACEMENT, device, stamp, List.of("older", marks, Long.toString(stamp), "r", device, ""));
    }

    /**
     * The sessions from before this stamp have been kicked. This does not cover an earlier kick of the spared session, which
     * Redis may have lost.
     *
     * @param spared a session's id, or empty
     */
    static Change kicked(String key, String marks, long stamp, String spared) {
        return new Change(
                key,
                Kind.KICK,
                spared.isEmpty() ? "" : "but " + spared,
                stamp,
                List.of("older", marks, Long.toString(stamp), "k", "", spared));
    }

    /** An unban is a ban until 0. */
    static Change banned(String key, String marks, long stamp, String call, long until) {
        return new Change(
                key, Kind.BAN, "", stamp, List.of("ban", marks, Long.toString(stamp), call, Long.toString(until)));
    }

    static Change roles(String key, String marks, long stamp, String call, String roles) {
        return new Change(key, Kind.ROLES, "", stamp, List.of("roles", marks, Long.toString(stamp), call, roles));
    }

    /** {@code operations.lua} explains the start and the entry. */
    static Change data(String key, String marks, long stamp, String call, String start, String entry) {
        return new Change(
                key, Kind.DATA, start, stamp, List.of("data", marks, Long.toString(stamp), call, start, entry));
    }
}
