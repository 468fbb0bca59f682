package dev.guard.session.internal;
import java.util.concurrent.atomic.AtomicLong;

import dev.guard.GuardException;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Observer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the {@link Journal}'s changes to Redis again. One replay runs at a time, however many masters ask for it. */
final class Replays {
    private static final Logger log = LoggerFactory.getLogger(Replays.class);
    private static final Script REPLAY =
            Script.load(Replays.class, "record.lua", "codec.lua", "stamps.lua", "operations.lua", "replay.lua");

    /** Few enough to end within a call's timeout through a client that sends them one by one. */
    private static final int AT_ONCE = 256;

    private final ScriptRunner redis;
    private final Journal journal;
    private final Observer observer;
    private final SharedRuns runs = new SharedRuns(this::replayAsked);
    private final AtomicLong earliestAsked = new AtomicLong(Long.MAX_VALUE);

    Replays(ScriptRunner redis, Journal journal, Observer observer) {
        this.redis = redis;
        this.journal = journal;
        this.observer = observer;
    }

    /** Completes once Redis has applied each change after this position. It fails if Redis is unavailable. */
    CompletableFuture<Void> after(long position) {
        earliestAsked.accumulateAndGet(position, Math::min);
        return runs.run();
    }

    private CompletableFuture<Void> replayAsked() {
        long position = earliestAsked.getAndSet(Long.MAX_VALUE);
        return send(journal.after(position), 0).whenComplete((done, failure) -> {
            if (failure != null) {
                // This run may have taken the position of a caller who waits for the next one.
                earliestAsked.accumulateAndGet(position, Math::min);
            }
        });
    }

    private CompletableFuture<Void> send(List<Change> changes, int first) {
        List<Change> some = changes.subList(first, Math.min(first + AT_ONCE, changes.size()));
        if (some.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        return CompletableFuture.allOf(some.stream().map(this::send).toArray(CompletableFuture<?>[]::new))
                .thenCompose(applied -> {
                    observer.journalReplayed(some.size());
                    return send(changes, first + some.size());
                });
    }

    CompletableFuture<?> send(Change change) {
        return redis.submit(REPLAY, List.of(change.key()), change.args()).exceptionally(failure -> {
            if (Futures.causeOf(failure) instanceof GuardException unavailable) {
                throw unavailable;
            }
            // One broken record must not keep all other users waiting for ever.
            log.error("Redis could not apply a change to {} again", change.key(), failure);
            return null;
        });
    }
}
