package dev.guard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.support.Observer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys of a batch from the master, for their calls' {@link Shortcut}s.
 *
 * <p>One key is read with {@code GETEX}. It changes nothing but counts as a write, so a demoted master refuses it.
 * Several keys are read with one {@code MGET} inside a script. A bare {@code MGET} would not do, even after a {@code
 * GETEX}: a proxy that splits reads from writes may send it to a replica that has not yet seen a logout.
 */
final class ValueReader {
    private static final Script READ =
            Script.load(ValueReader.class, "read.lua").tellingItsServer();

    /** A server or an ACL may lack a command. After any failure, that way of reading is left alone for this long. */
    private static final long PAUSE_NANOS = Duration.ofMinutes(1).toNanos();

    /** What was read, by key, a time that Redis's clock had not passed, and who answered. */
    record Values(Map<String, String> byKey, long latestNow, String server) {
        /** Null if the call's script has to run. */
        @Nullable
        Reply replyTo(Call call) {
            try {
                List<?> reply = Objects.requireNonNull(call.shortcut)
                        .replyFor(Objects.requireNonNull(byKey.get(call.keys.get(0))), latestNow);
                return reply == null ? null : new Reply(reply, latestNow, server);
            } catch (RuntimeException unreadable) {
                // The script reports a broken value to this caller alone.
                return null;
            }
        }
    }

    private final RedisTransport transport;
    private final BatchSender sender;
    private final KeyGroups groups;
    private volatile long getExPausedUntil = System.nanoTime();
    private volatile long scriptPausedUntil = System.nanoTime();

    ValueReader(RedisTransport transport, BatchSender sender, KeyGroups groups) {
        this.transport = transport;
        this.sender = sender;
        this.groups = groups;
    }

    /** Does not block. Null if there is no way to read these keys that costs less than their calls' own script. */
    @Nullable
    CompletableFuture<Values> read(List<Call> calls, Shard shard, boolean asksForId, long notAfter) {
        Map<String, String> byKey = new LinkedHashMap<>();
        for (Call call : calls) {
            byKey.put(call.keys.get(0), "");
        }
        if (byKey.size() > 1) {
            return readAll(byKey, shard, asksForId, notAfter);
        }
        return asksForId ? null : readOne(calls.get(0).keys.get(0), shard);
    }

    private @Nullable CompletableFuture<Values> readOne(String key, Shard shard) {
        long now = System.nanoTime();
        RedisClock.Reading reading = shard.clock().recentReading(now);
        // A proxy may send a bare key to another shard than a script, which it routes by the probe key.
        if (reading == null || groups.mayBeProxy() || !transport.hasGetEx() || now - getExPausedUntil < 0) {
            return null;
        }
        return transport.getEx(key.getBytes(UTF_8)).handle((value, failure) -> {
            if (failure != null) {
                getExPausedUntil = System.nanoTime() + PAUSE_NANOS;
                throw new CompletionException(failure);
            }
            return new Values(
                    Map.of(key, value == null ? "" : Reply.textOf(value)),
                    reading.latestMillisAt(System.nanoTime()),
                    shard.name());
        });
    }

    private @Nullable CompletableFuture<Values> readAll(
            Map<String, String> byKey, Shard shard, boolean asksForId, long notAfter) {
        long sentAt = System.nanoTime();
        if (sentAt - scriptPausedUntil < 0) {
            return null;
        }
        List<String> keys = new ArrayList<>(byKey.keySet());
        Call all = new Call(keys, List.of(), 0, Observer.NONE);
        Script script = asksForId ? Objects.requireNonNull(READ.named()) : READ;
        return sender.send(script, groups.probeKeyBeside(keys.get(0)), List.of(all), notAfter)
                .thenApply(replies -> {
                    long now = Reply.numberOf(replies.get(0));
                    shard.clock().set(now, sentAt);
                    if (replies.size() == 1) {
                        throw new ScriptException("the batch came too late");
                    } else if (!(replies.get(1) instanceof Number)) {
                        scriptPausedUntil = System.nanoTime() + PAUSE_NANOS;
                        throw new ScriptException(Reply.textOf(replies.get(1)));
                    }
                    for (int i = 0; i < keys.size(); i++) {
                        byKey.put(keys.get(i), Reply.textOf(replies.get(2 + i)));
                    }
                    return new Values(byKey, now, asksForId ? BatchSender.serverIn(replies) : shard.name());
                });
    }
}
