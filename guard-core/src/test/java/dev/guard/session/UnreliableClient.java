package dev.guard.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.RedisServer;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client of the shared Redis that repeats or delays the commands that change sessions, when told to. */
final class UnreliableClient implements RedisTransport {
    private final PlainTransport real = new PlainTransport(RedisServer.shared());
    private final Clock clock;
    private volatile Runnable lastChange;
    private volatile boolean holdBack;
    private volatile boolean twice;

    UnreliableClient(Clock clock) {
        this.clock = clock;
    }

    /** Delivers the latest change each time it is run. */
    Runnable lastChange() {
        return lastChange;
    }

    void holdBackNextChange() {
        holdBack = true;
    }

    void sendEverythingTwice() {
        twice = true;
    }

    @Override
    public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        if (!script.name().equals("change.lua")) {
            return real.eval(script, withSource, keys, args);
        }
        lastChange = () -> real.eval(script, true, keys, arrivingNow(args)).join();
        if (holdBack) {
            holdBack = false;
            return CompletableFuture.failedFuture(new IOException("no reply"));
        }
        CompletableFuture<List<Object>> reply = real.eval(script, withSource, keys, args);
        return twice ? reply.thenCompose(lost -> real.eval(script, withSource, keys, args)) : reply;
    }

    /** Under a test's clock, the last two arguments stand in for Redis's {@code TIME}. */
    private byte[][] arrivingNow(byte[][] args) {
        byte[][] copy = args.clone();
        copy[copy.length - 2] = Long.toString(clock.instant().getEpochSecond()).getBytes(UTF_8);
        return copy;
    }

    @Override
    public void close() {
        real.close();
    }
}
