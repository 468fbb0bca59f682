package dev.guard.internal.redis;

import dev.guard.internal.support.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Returns each future only once it is complete. Each feature writes its steps once, as stages that do not block. Over this
 * runner those stages all run on the caller's thread, so blocking callers put no work on the thread that reads from Redis.
 */
public record WaitingRunner(ScriptRunner redis) implements ScriptRunner {

    @Override
    public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
        return Futures.start(() -> CompletableFuture.completedFuture(redis.run(script, keys, args)));
    }

    @Override
    public CompletableFuture<Reply> submit(Script script, String key, List<String> args, Shortcut shortcut) {
        return Futures.start(
                () -> CompletableFuture.completedFuture(ScriptRunner.await(redis.submit(script, key, args, shortcut))));
    }

    @Override
    public Object groupOf(String key) {
        return redis.groupOf(key);
    }
}
