package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Observer;
import dev.guard.session.internal.Journal.Entry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the {@link Journal}'s changes to Redis again. A replay leaves out what Redis has applied since that replay was asked
 * for. So masters that lose data together share the work, and a Redis that takes only some calls in time gets through them all.
 */
final class Replays {
    private static final Logger log = LoggerFactory.getLogger(Replays.class);

    /** A change to a record with many sessions takes Redis a millisecond, and a batch must end within a call's timeout. */
    private static final Script REPLAY = Script.load(
                    Replays.class, "record.lua", "codec.lua", "stamps.lua", "operations.lua", "replay.lua")
            .inBatchesOf(32)
            .tellingItsServer();

    private static final int AT_ONCE = 256;

    private final ScriptRunner redis;
    private final Journal journal;
    private final FormerServers former;
    private final Observer observer;
    private final AtomicLong asked = new AtomicLong();

    /** Attempts run one after the other. */
    private final AtomicReference<CompletableFuture<Boolean>> lastAttempt =
            new AtomicReference<>(CompletableFuture.completedFuture(true));

    Replays(ScriptRunner redis, Journal journal, FormerServers former, Observer observer) {
        this.redis = redis;
        this.journal = journal;
        this.former = former;
        this.observer = observer;
    }

    /**
     * Asks for a replay of the changes after this position. Nothing is sent before {@link Replay#proceed}.
     *
     * @param master the {@link Master#key} of the one that has lost data, or null for all. The other masters' changes are sent
     *     too, since records move between masters. But they may fail, so a master that is down holds up no other.
     */
    Replay after(long position, @Nullable String master) {
        return new Replay(position, master);
    }

    /** Gives false if Redis is unavailable, and never fails. */
    CompletableFuture<Boolean> send(Change change) {
        return redis.submit(REPLAY, List.of(change.key()), change.args()).handle((reply, failure) -> {
            if (failure == null) {
                if (former.ids().contains(reply.server())) {
                    return false;
                }
                observer.journalReplayed(1);
            } else if (Futures.causeOf(failure) instanceof GuardException) {
                return false;
            } else {
                // One broken record must not keep all other users waiting for ever.
                log.error("Redis could not apply a change to {} again", change.key(), failure);
            }
            return true;
        });
    }

    /** It has one caller at a time. */
    final class Replay {
        private final long number = asked.incrementAndGet();
        private final long position;
        private final @Nullable String master;
        private CompletableFuture<Boolean> attempt = CompletableFuture.completedFuture(false);

        private Replay(long position, @Nullable String master) {
            this.position = position;
            this.master = master;
        }

        boolean isComplete() {
            return attempt.getNow(false);
        }

        /** Starts an attempt at what is left, unless one is under way. Gives {@link #isComplete} after it, and never fails. */
        CompletableFuture<Boolean> proceed() {
            if (attempt.isDone() && !isComplete()) {
                CompletableFuture<Boolean> next = new CompletableFuture<>();
                attempt = next;
                var unused = lastAttempt
                        .getAndSet(next)
                        .thenCompose(earlier -> sendFrom(0, entriesLeft(), true))
                        .whenComplete((isComplete, failure) -> next.complete(failure == null && isComplete));
            }
            return attempt;
        }

        private List<Entry> entriesLeft() {
            return journal.after(position).stream()
                    .filter(entry -> entry.lastReplay < number)
                    .toList();
        }

        private CompletableFuture<Boolean> sendFrom(int first, List<Entry> entries, boolean hasAllSoFar) {
            if (first >= entries.size()) {
                return CompletableFuture.completedFuture(hasAllSoFar);
            }
            List<CompletableFuture<Boolean>> calls =
                    entries.subList(first, Math.min(first + AT_ONCE, entries.size())).stream()
                            .map(this::sendEntry)
                            .toList();
            return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                    .thenCompose(all -> sendFrom(
                            first + AT_ONCE,
                            entries,
                            hasAllSoFar && calls.stream().allMatch(CompletableFuture::join)));
        }

        /** False if the entry has to be sent once more. */
        private CompletableFuture<Boolean> sendEntry(Entry entry) {
            long newestReplay = asked.get();
            return send(entry.change).thenApply(isApplied -> {
                if (isApplied) {
                    entry.lastReplay = newestReplay;
                }
                return isApplied || (master != null && entry.master != null && !entry.master.equals(master));
            });
        }
    }
}
