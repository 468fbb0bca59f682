package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.redis.SetupProblem;
import dev.guard.internal.support.KeyText;
import java.util.List;
import java.util.Optional;

/**
 * Finds an unrelated application on the same Redis when neither has a realm. Marks keep the two applications' sessions apart,
 * but not their bans, which must outlast a change of secret. A name that Redis knows tells such a change from a stranger.
 */
public final class Applications {
    private static final Script JOIN = Script.load(Applications.class, "applications.lua");

    private Applications() {}

    /** Records this application. It finds no problem if the name is blank, or if Redis cannot answer. */
    public static Optional<SetupProblem> join(Backend backend, String name, TokenSettings tokens) {
        ScriptRunner redis = backend.redis().orElse(null);
        if (redis == null || name.isBlank() || !tokens.realm().isEmpty()) {
            return Optional.empty();
        }
        String key = backend.keyPrefix() + "sn";
        Reply reply;
        try {
            reply = redis.run(JOIN, List.of(key), List.of(KeyText.tail(name), SigningKeys.marksOf(tokens.secrets())));
        } catch (GuardException | IllegalStateException reportedElsewhere) {
            return Optional.empty();
        }
        return reply.size() == 0
                ? Optional.empty()
                : Optional.of(new SetupProblem(
                        "The application '" + reply.text(0) + "' uses this Redis with another secret, and neither has a"
                                + " realm, so a ban in one would bar the user with that id in the other.",
                        "Set guard.auth.realm. If that application is gone, or shares these users and is about to get"
                                + " this secret, delete the Redis key " + key + " instead."));
    }
}
