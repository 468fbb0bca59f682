package dev.guard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Runs the real scripts on a real Redis, but has them read the time from a test's clock. */
final class ClockedTransport implements RedisTransport {
    private static final Map<Script, Script> rewritten = new ConcurrentHashMap<>();

    private final RedisTransport transport;
    private final Clock clock;

    ClockedTransport(RedisTransport transport, Clock clock) {
        this.transport = transport;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        Script clocked = rewritten.computeIfAbsent(
                script,
                real -> new Script(
                        real.name(), real.source().replace("redis.call('TIME')", "{ ARGV[#ARGV - 1], ARGV[#ARGV] }")));
        Instant now = clock.instant();
        byte[][] withTime = Arrays.copyOf(args, args.length + 2);
        withTime[args.length] = Long.toString(now.getEpochSecond()).getBytes(UTF_8);
        withTime[args.length + 1] = Long.toString(now.getNano() / 1000).getBytes(UTF_8);
        return transport.eval(clocked, withSource, keys, withTime);
    }

    @Override
    public long connections() {
        return transport.connections();
    }

    @Override
    public boolean isCluster() {
        return transport.isCluster();
    }

    @Override
    public int slotOf(String key) {
        return transport.slotOf(key);
    }
}
