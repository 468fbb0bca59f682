package dev.guard.internal.redis;

import dev.guard.internal.support.Observer;
import dev.guard.internal.support.RandomText;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The scripts with which the {@link Watchdog} examines Redis. They are harmless, so they may run however late. */
final class Probes {
    private static final Script SELF_TEST = Script.load(Probes.class, "self-test.lua");
    private static final Script MARKER = Script.load(Probes.class, "marker.lua");
    private static final Script INFO = Script.load(Probes.class, "info.lua");

    /** All of these reach one of two equal shards by a chance of 1 in 2^48, and a shard with 3/4 of the keys by 1 in 10^6. */
    private static final int MARKER_READS = 48;

    private final BatchSender sender;
    private final KeyGroups groups;
    private final Function<String, Shard> shards;

    Probes(BatchSender sender, KeyGroups groups, Function<String, Shard> shards) {
        this.sender = sender;
        this.groups = groups;
        this.shards = shards;
        RandomText.seed();
    }

    /** A probe key that leads to any shard. */
    String randomKey() {
        return groups.probeKeyBeside(RandomText.next());
    }

    /** Runs every command that Guard's scripts use, on the server of this probe key. */
    CompletableFuture<Reply> selfTest(String probeKey) {
        return run(SELF_TEST, probeKey, List.of(), List.of());
    }

    /** The server's {@code INFO}. It fails where an ACL or a cloud forbids that command. */
    CompletableFuture<String> info(String probeKey) {
        return run(INFO, probeKey, List.of(), List.of()).thenApply(reply -> reply.text(0));
    }

    /**
     * Whether all keys are on one server. This writes a marker, and looks for it in scripts that start with other keys. A
     * proxy refuses those scripts, or sends some of them to shards that lack the marker. The future fails if the test
     * proves nothing.
     */
    CompletableFuture<Boolean> reachOneServer() {
        String home = randomKey();
        List<String> marker = List.of(home + ":marker");
        return run(MARKER, home, marker, List.of("write"))
                .thenCompose(written -> isFoundFromEverywhere(marker))
                .thenCompose(found -> run(MARKER, home, marker, List.of("delete"))
                        .thenApply(deleted -> {
                            if (deleted.number(0) == 0) {
                                throw new IllegalStateException("Redis lost the marker");
                            }
                            return found;
                        }));
    }

    private CompletableFuture<Boolean> isFoundFromEverywhere(List<String> marker) {
        // One read goes first, so that a proxy which refuses such scripts has to refuse only one.
        return isFound(marker).thenCompose(first -> {
            CompletableFuture<Boolean> all = CompletableFuture.completedFuture(first);
            for (int read = 1; first && read < MARKER_READS; read++) {
                all = all.thenCombine(isFound(marker), Boolean::logicalAnd);
            }
            return all;
        });
    }

    private CompletableFuture<Boolean> isFound(List<String> marker) {
        return run(MARKER, randomKey(), marker, List.of("read"))
                .thenApply(reply -> reply.number(0) == 1)
                .exceptionallyCompose(failure -> RedisError.of(failure) == RedisError.CROSS_SLOT
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Reply> run(Script script, String probeKey, List<String> keys, List<String> args) {
        Call call = new Call(keys, args, 0, Observer.NONE);
        return sender.send(script, probeKey, List.of(call), Long.MAX_VALUE).thenApply(replies -> {
            long now = Reply.numberOf(replies.get(0));
            shards.apply(probeKey).clock().set(now);
            if (!(replies.get(1) instanceof Number)) {
                throw new ScriptException(Reply.textOf(replies.get(1)));
            }
            return new Reply(replies.subList(2, replies.size()), now, Reply.HIDDEN_SERVER);
        });
    }

    /** Waits for a probe. Null if it passed in time. */
    static @Nullable Throwable failureOf(Future<?> probe, long nanos) throws InterruptedException {
        try {
            probe.get(nanos, TimeUnit.NANOSECONDS);
            return null;
        } catch (ExecutionException e) {
            return e;
        } catch (TimeoutException e) {
            return new TimeoutException("no answer within " + TimeUnit.NANOSECONDS.toMillis(nanos) + " ms");
        }
    }
}
