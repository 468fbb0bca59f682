package dev.guard.internal.redis;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The port through which the features use Redis. */
public interface ScriptRunner {
    /**
     * Starts to run a script atomically, and returns without blocking. The future completes by the call's deadline,
     * even if no thread waits for it. It completes on a thread that all calls share, so a stage that depends on it
     * must not block.
     *
     * <p>The future fails with a {@code store_unavailable} {@link dev.guard.GuardException} if Redis gave no answer in
     * time. The script may then have run, even twice, but it will not run once the deadline has passed. The future
     * fails with an {@link IllegalStateException} if the script itself failed.
     *
     * @param keys at least one, already prefixed, all in one {@link #groupOf group}
     */
    CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args);

    /**
     * As {@link #submit}, for a script on one string. The runner may read that string and ask the shortcut first. The read
     * and the script then share one deadline.
     */
    default CompletableFuture<Reply> submit(Script script, String key, List<String> args, Shortcut shortcut) {
        return submit(script, List.of(key), args);
    }

    /**
     * Calls {@link #submit}, waits for the reply, and throws what the future fails with. An interrupt does not end the
     * wait, and stays set: the wait is short, and a caller who left early would not know what the script did.
     */
    default Reply run(Script script, List<String> keys, List<String> args) {
        return await(submit(script, keys, args));
    }

    /** Waits as {@link #run} does, for a future that depends on {@link #submit}. */
    static <T extends @Nullable Object> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapper.getCause() instanceof RuntimeException failure ? failure : wrapper;
        }
    }

    /**
     * Keys whose groups are equal may go into one call. A single server has one group, a Cluster one for each slot, and a
     * proxy one for each hash tag.
     */
    default Object groupOf(String key) {
        return 0;
    }

    /** A number that changes whenever this node's client is seen to connect anew. See {@link Reply#server}. */
    default long connections() {
        return 0;
    }

    /** Why some or all calls are failing; empty if every master serves. Asking costs no call. */
    default Optional<String> problem() {
        return Optional.empty();
    }
}
