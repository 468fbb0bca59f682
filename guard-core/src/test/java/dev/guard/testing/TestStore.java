package dev.guard.testing;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Sharded;
import dev.guard.internal.support.Observer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An empty store for one test: memory, or a key prefix of its own in a Redis. Contract suites ask for one. */
public final class TestStore implements AutoCloseable {
    private static final AtomicInteger created = new AtomicInteger();
    private static @Nullable RedisTransport shared;

    private final @Nullable RedisTransport transport;
    private final String keyPrefix = "guard:" + created.incrementAndGet() + ":";
    private final List<RedisScriptRunner> runners = new CopyOnWriteArrayList<>();

    private final List<Backend> nodes = new CopyOnWriteArrayList<>();

    private TestStore(@Nullable RedisTransport transport) {
        this.transport = transport;
    }

    public static TestStore memory() {
        return new TestStore(null);
    }

    /** On {@link RedisServer#shared}. */
    public static synchronized TestStore redis() {
        if (shared == null) {
            shared = new PlainTransport(RedisServer.shared());
        }
        return on(shared);
    }

    /** On any topology and client. The transport is connected, and stays the caller's to close. */
    public static TestStore on(RedisTransport transport) {
        return new TestStore(transport);
    }

    public String keyPrefix() {
        return keyPrefix;
    }

    /** A node whose own clock and whose store's clock are both this one. Nodes on Redis share their state. */
    public Backend node(Clock clock) {
        return transport == null
                ? Backend.memory(clock, Observer.NONE)
                : node(new ClockedTransport(transport, clock), clock);
    }

    /** A node whose scripts read Redis's real clock, whatever its own says. */
    public Backend nodeInRealTime(Clock ownClock) {
        return transport == null ? Backend.memory(ownClock, Observer.NONE) : node(transport, ownClock);
    }

    private Backend node(RedisTransport through, Clock clock) {
        // Long enough that a busy machine is not taken for an outage.
        RedisScriptRunner runner =
                new RedisScriptRunner(through, keyPrefix, Duration.ofSeconds(20), Sharded.AUTO, Observer.NONE);
        runners.add(runner);
        Backend node = Backend.redis(runner, keyPrefix, clock, Observer.NONE);
        nodes.add(node);
        return node;
    }

    @Override
    public void close() {
        nodes.forEach(Backend::close);
        runners.forEach(RedisScriptRunner::close);
    }
}
