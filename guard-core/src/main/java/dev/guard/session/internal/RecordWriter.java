package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.session.internal.SessionStore.Ended;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Speaks to {@code change.lua}, and keeps the index of who is online in step where that script cannot reach it. */
final class RecordWriter {
    private static final Script CHANGE = Script.load(
                    RecordWriter.class,
                    "record.lua",
                    "codec.lua",
                    "stamps.lua",
                    "operations.lua",
                    "facts.lua",
                    "index.lua",
                    "change.lua")
            .tellingItsServer();

    /** A call has to be sent again only if 64 other changes to the same user overtook it. */
    private static final int MAX_ATTEMPTS = 8;

    private static final int FACTS = 3;

    /** One of {@code operations.lua}. A login's id is its session's, and its first own argument is the lifetime. */
    record Operation(String name, String id, String key, String userId, String marks, List<String> own) {}

    /** The end of a reply, which {@code facts.lua} explains. */
    record Facts(long endedBefore, long stamp, long time) {
        static Facts in(Reply reply) {
            int at = reply.size() - FACTS;
            return new Facts(reply.number(at), reply.number(at + 1), reply.number(at + 2));
        }
    }

    private final ScriptRunner redis;
    private final VouchedCalls calls;

    /** Null if the account lists nobody. */
    private final @Nullable OnlineIndex index;

    RecordWriter(ScriptRunner redis, VouchedCalls calls, @Nullable OnlineIndex index) {
        this.redis = redis;
        this.calls = calls;
        this.index = index;
    }

    CompletableFuture<Reply> write(Operation operation) {
        if (index == null) {
            return attempt(List.of(operation.key()), operation, "0", MAX_ATTEMPTS);
        }
        String shard = index.keyOf(operation.userId());
        return redis.groupOf(operation.key()).equals(redis.groupOf(shard))
                ? attempt(List.of(operation.key(), shard), operation, "0", MAX_ATTEMPTS)
                : writeApart(index, operation);
    }

    private CompletableFuture<Reply> writeApart(OnlineIndex index, Operation operation) {
        String userId = operation.userId();
        CompletableFuture<?> listed = operation.name().equals("login")
                ? index.add(userId, operation.id(), operation.own().get(0))
                : null;
        return attempt(List.of(operation.key()), operation, "0", MAX_ATTEMPTS).thenCompose(reply -> {
            boolean isDone = reply.text(0).equals(operation.name().equals("refresh") ? "u" : "o");
            for (int at = 1; isDone && at < reply.size() - FACTS; at += 3) {
                index.remove(userId, reply.text(at), reply.text(at + 2));
            }
            if (listed == null) {
                return CompletableFuture.completedFuture(reply);
            }
            return calls.waitedFor(listed.thenApply(added -> {
                if (!isDone) {
                    index.remove(userId, operation.id(), operation.own().get(0));
                }
                return reply;
            }));
        });
    }

    private CompletableFuture<Reply> attempt(
            List<String> keys, Operation operation, String minDeadline, int attemptsLeft) {
        if (attemptsLeft == 0) {
            return CompletableFuture.failedFuture(GuardException.unavailable(null));
        }
        List<String> args = new ArrayList<>(
                List.of(operation.name(), operation.id(), minDeadline, operation.userId(), operation.marks()));
        args.addAll(operation.own());
        return redis.submit(CHANGE, keys, args)
                .thenCompose(reply -> reply.text(0).equals("?")
                        ? attempt(keys, operation, reply.text(1), attemptsLeft - 1)
                        : CompletableFuture.completedFuture(reply));
    }

    /** For a reply that lists the sessions that its operation ended. */
    static List<Ended> endedIn(Reply reply) {
        List<Ended> ended = new ArrayList<>();
        for (int at = 1; at < reply.size() - FACTS; at += 3) {
            ended.add(new Ended(reply.text(at), reply.text(at + 1)));
        }
        return ended;
    }
}
