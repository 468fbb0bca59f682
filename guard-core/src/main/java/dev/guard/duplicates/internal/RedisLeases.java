package dev.guard.duplicates.internal;

import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Leases in Redis. One that is not renewed lapses. */
final class RedisLeases implements LeaseStore {
    static final Duration LIFE = Duration.ofSeconds(10);

    private static final Script SCRIPT = Script.load(RedisLeases.class, "lease.lua");

    private final ScriptRunner redis;
    private final String prefix;

    RedisLeases(ScriptRunner redis, String keyPrefix) {
        this.redis = redis;
        this.prefix = keyPrefix + "d:";
    }

    @Override
    public CompletableFuture<Boolean> hold(String key, String owner) {
        return run("hold", key, owner, LIFE);
    }

    @Override
    public CompletableFuture<?> end(String key, String owner, Duration keep) {
        return run("end", key, owner, keep);
    }

    private CompletableFuture<Boolean> run(String action, String key, String owner, Duration time) {
        return redis.submit(SCRIPT, List.of(prefix + key), List.of(action, owner, Long.toString(time.toMillis())))
                .thenApply(reply -> reply.number(0) == 1);
    }
}
