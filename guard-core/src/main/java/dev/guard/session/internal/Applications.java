package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.SetupProblem;
import java.util.List;
import java.util.Optional;

/**
 * Finds an unrelated application on the same Redis when neither has a realm. Marks keep the two applications' sessions apart,
 * but not their bans, which must outlast a change of secret. A name that Redis knows tells such a change from a stranger.
 */
public final class Applications {
    private static final Script SCRIPT = Script.load(Applications.class, "applications.lua");

    private final Backend backend;
    private final TokenSettings tokens;
    private final String key;

    public Applications(Backend backend, TokenSettings tokens) {
        this.backend = backend;
        this.tokens = tokens;
        this.key = backend.keyPrefix() + "sn";
    }

    /** It changes nothing. It finds no problem if the name is blank, or if Redis cannot answer. */
    public Optional<SetupProblem> strangerTo(String name) {
        return run("look", name)
                .map(stranger -> new SetupProblem(
                        "The application '" + stranger
                                + "' uses this Redis with another secret, and neither has a realm,"
                                + " so a ban in one would bar the user with that id in the other.",
                        "Set guard.auth.realm in one of them. That logs its users out and lifts its bans, so the"
                                + " application whose sessions and bans are there should keep the empty realm. If that is"
                                + " this one, or if the other is gone or is about to get this secret, delete the Redis"
                                + " key " + key + " and start this one first."));
    }

    /** Records this application, unless it is a stranger to those on record. */
    public void add(String name) {
        var unused = run("add", name);
    }

    /** Gives the name of a stranger. */
    private Optional<String> run(String operation, String name) {
        if (name.isBlank() || !tokens.realm().isEmpty()) {
            return Optional.empty();
        }
        List<String> args = List.of(operation, name.replaceAll("\\s", "_"), SigningKeys.marksOf(tokens.secrets()));
        try {
            return backend.redis()
                    .map(redis -> redis.run(SCRIPT, List.of(key), args))
                    .filter(reply -> reply.size() > 0)
                    .map(reply -> reply.text(0));
        } catch (GuardException | IllegalStateException reportedElsewhere) {
            return Optional.empty();
        }
    }
}
