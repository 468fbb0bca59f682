package dev.guard.internal.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out a script's reply from the string at its key, in the usual cases where the script would only read. */
@FunctionalInterface
public interface Shortcut {
    /**
     * It runs on a thread that all calls share, so it must not block.
     *
     * @param value what the master held at a moment during the call; empty if the key does not exist
     * @param latestNow Redis's clock, in milliseconds, was no later than this at that moment
     * @return what the script would return, or null if the script has to run
     */
    @Nullable
    List<?> replyFor(String value, long latestNow);
}
