package dev.guard.session;

/**
 * A session began or was ended. The node that made the change tells its listeners afterwards, on the calling thread,
 * once for each session. A session that merely runs out causes no event.
 *
 * @param type what happened
 * @param account the user's type of account, as {@link GuardUser#account()} gives it
 * @param userId whose session it is
 * @param sessionId the session that began or ended
 * @param device that session's type of device; {@code default} if its login named none
 */
public record SessionEvent(Type type, String account, String userId, String sessionId, String device) {
    /** What happened. Later releases may add constants. */
    public enum Type {
        /** The session began. */
        LOGIN,
        /** Its user logged out. */
        LOGOUT,
        /** A newer login took its place. */
        REPLACED,
        /** It was kicked, alone or with others. */
        KICKED,
        /** Its user was banned. */
        BANNED,
        /** A refresh token of it was used again after the grace time, so someone may have stolen it. */
        REFRESH_REUSED
    }

    /** Leaves out the session's id, which a log has no need of. */
    @Override
    public String toString() {
        String who = account.equals(Sessions.DEFAULT_ACCOUNT) ? userId : account + " " + userId;
        return "SessionEvent[" + type + " of " + who + " on " + device + "]";
    }
}
