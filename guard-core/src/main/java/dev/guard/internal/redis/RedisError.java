package dev.guard.internal.redis;

import dev.guard.internal.support.Causes;
import dev.guard.internal.support.OverloadException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** What a failure means. It is read from the message, because the clients' exception types do not tell these apart. */
enum RedisError {
    /** The server does not know the script's digest. */
    NO_SCRIPT,
    /** The keys' slot is moving to another master. Nothing ran. */
    MIGRATING,
    /** The key belongs to another master of a Cluster. A Cluster client follows this by itself. */
    MOVED,
    /** Redis is at {@code maxmemory}. */
    FULL,
    /** A Cluster node or a proxy refused keys from different slots. Nothing ran. */
    CROSS_SLOT,
    /** A working server refused the script or one of its commands, so waiting will not help. */
    REJECTED,
    /** No answer came in time. Redis may be silent, or this node may be behind with its calls. */
    NO_ANSWER,
    /**
     * All the rest counts as an outage. Each proxy has its own words for a shard that it cannot reach, such as {@code ERR
     * Connection refused} or {@code ERR redis temporary failure}, so they cannot be listed.
     */
    UNREACHABLE;

    /** The first that matches decides. */
    private static final List<Map.Entry<RedisError, Pattern>> PATTERNS = List.of(
            Map.entry(NO_SCRIPT, Pattern.compile("^NOSCRIPT")),
            Map.entry(MIGRATING, Pattern.compile("^TRYAGAIN")),
            Map.entry(MOVED, Pattern.compile("^MOVED ")),
            Map.entry(FULL, Pattern.compile("\\bOOM\\b")),
            Map.entry(
                    CROSS_SLOT, Pattern.compile("^CROSSSLOT|(?i)^ERR .*\\bkeys? .*\\b(same|one|different) slots?\\b")),
            // Redis 6 wraps these in an ERR when a script meets them.
            Map.entry(
                    UNREACHABLE,
                    Pattern.compile(
                            "\\b(LOADING|BUSY|READONLY|CLUSTERDOWN|MASTERDOWN|MISCONF|NOREPLICAS|cluster is down|non local key)\\b")),
            Map.entry(
                    REJECTED,
                    Pattern.compile(
                            "^(NOPERM|WRONGTYPE) |(?i)^ERR .*(script|\\blua\\b|\\beval|syntax|unknown (redis )?command|not allowed|support)")));

    static RedisError of(Throwable failure) {
        Throwable root = root(failure);
        if (root instanceof TimeoutException || root instanceof OverloadException) {
            return NO_ANSWER;
        }
        String text = withoutCommand(String.valueOf(root.getMessage()));
        for (Map.Entry<RedisError, Pattern> known : PATTERNS) {
            if (known.getValue().matcher(text).find()) {
                return known.getKey();
            }
        }
        return root instanceof ScriptException ? REJECTED : UNREACHABLE;
    }

    /** One line for the log and for health. */
    static String describe(Throwable failure) {
        Throwable root = root(failure);
        return root.getClass().getSimpleName() + ": " + withoutCommand(String.valueOf(root.getMessage()));
    }

    /** Redisson appends the command's arguments, and so does Redis for an unknown command. They hold users' text. */
    private static String withoutCommand(String message) {
        return message.split("(?i)\\R|\\b(channel|command):|, with args ", 2)[0].strip();
    }

    private static Throwable root(Throwable failure) {
        return Causes.of(failure).reduce(failure, (outer, inner) -> inner);
    }
}
