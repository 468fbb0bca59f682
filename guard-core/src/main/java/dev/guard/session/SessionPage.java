package dev.guard.session;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of {@link Sessions#online}.
 *
 * @param sessions the sessions; a page may be short, or even empty, and yet not be the last
 * @param next the cursor of the next page, which is safe in a URL and works on every node; null at the end
 * @since 0.2.0
 */
public record SessionPage(
        List<SessionInfo> sessions, @Nullable String next) {
    /** The most sessions that one page may be asked for. */
    public static final int MAX_SIZE = 1000;

    /** Copies the list. */
    public SessionPage {
        sessions = List.copyOf(sessions);
    }
}
