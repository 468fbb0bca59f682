package dev.guard.spring.gate.internal;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import dev.guard.GuardException;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.testing.ManualClock;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import io.lettuce.core.RestoreArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A real Redis that drops, repeats and delays scripts, loses replies, and forgets what it was told. */
final class UnreliableRedis implements ScriptRunner {
    private static final int WAIT = 2;

    private final RedisCommands<String, String> commands = RedisServer.shared().commands();
    private final ScriptRunner real;
    private final String keyPrefix;
    private final ManualClock clock;
    private final Random random;
    private final List<Runnable> sent = new CopyOnWriteArrayList<>();
    private final Map<String, byte[]> snapshot = new HashMap<>();
    private volatile boolean reliable;

    UnreliableRedis(TestStore store, ManualClock clock, long seed) {
        this.real = store.node(clock).redis().orElseThrow();
        this.keyPrefix = store.keyPrefix();
        this.clock = clock;
        this.random = new Random(seed);
    }

    @Override
    public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
        return CompletableFuture.supplyAsync(() -> run(script, keys, args), Runnable::run);
    }

    @Override
    public Reply run(Script script, List<String> keys, List<String> args) {
        sent.add(() -> real.run(script, keys, args));
        int dice = reliable ? -1 : random.nextInt(16);
        if (dice == 0) {
            throw GuardException.unavailable(null);
        } else if (dice == 1 || dice == 2) {
            real.run(script, keys, args);
        }
        Reply reply = real.run(script, keys, args);
        if (dice == 3) {
            throw GuardException.unavailable(null);
        }
        if (script.name().equals("acquire.lua") && reply.number(0) == WAIT) {
            // Time must pass while a caller waits for a lease whose holder is gone.
            clock.advance(ofMillis(300));
        }
        return reply;
    }

    /** Harsher than life, where a script that comes after its caller gave up is not run. */
    void replayAnyScript() {
        sent.get(random.nextInt(sent.size())).run();
    }

    void flush() {
        keys().forEach(commands::del);
    }

    void evictAnyKey() {
        List<String> keys = keys();
        if (!keys.isEmpty()) {
            commands.del(keys.get(random.nextInt(keys.size())));
        }
    }

    void takeSnapshot() {
        snapshot.clear();
        keys().forEach(key -> snapshot.put(key, commands.dump(key)));
    }

    void returnToSnapshot() {
        flush();
        snapshot.forEach((key, value) -> commands.restore(key, value, RestoreArgs.Builder.ttl(ofMinutes(10))));
    }

    void recover() {
        reliable = true;
    }

    private List<String> keys() {
        return commands.keys(keyPrefix + "*").stream().sorted().toList();
    }
}
