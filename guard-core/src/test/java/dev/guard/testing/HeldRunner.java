package dev.guard.testing;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A real Redis whose answers wait until the test lets them through. A caller that blocked for one would never return. */
public final class HeldRunner implements ScriptRunner {
    private final ScriptRunner real;
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();

    public HeldRunner(Backend node) {
        this.real = node.redis().orElseThrow();
    }

    @Override
    public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
        return real.submit(script, keys, args).thenCombine(released, (reply, go) -> reply);
    }

    /** Each key is on a shard of its own. */
    @Override
    public Object groupOf(String key) {
        return key;
    }

    public void release() {
        released.complete(true);
    }
}
