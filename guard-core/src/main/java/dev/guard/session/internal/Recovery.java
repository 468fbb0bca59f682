package dev.guard.session.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Scheduler;
import dev.guard.session.internal.Master.Trust;
import dev.guard.session.internal.Replays.Replay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an ended session ended when Redis fails over, restarts from older data or is emptied.
 *
 * <p>The node that makes a change notes it in its {@link Journal}. Each node polls each {@link Master} once a second, and
 * replays what that master has lost. Until all nodes have done so, no answer of that master counts. An answer from a server or
 * a connection that no poll has seen waits for one, so no request slips in between two polls.
 */
final class Recovery {
    /** For a call whose answer would be harmless even if Redis had just been emptied. */
    static final long ANY_TIME = 0;

    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration RESEND_INTERVAL = Duration.ofSeconds(2);

    private final ScriptRunner redis;
    private final Journal journal;
    private final Replays replays;
    private final MasterSearch masters;

    // Only the ticks use these.
    private @Nullable Replay resend;
    private long nextResend = System.nanoTime();
    private long positionAtLastResend;
    private long positionTwoResendsAgo;

    private Recovery(Backend backend, ScriptRunner redis) {
        this.redis = redis;
        this.journal = new Journal(backend.observer(), System::nanoTime);
        FormerServers former = new FormerServers();
        this.replays = new Replays(redis, journal, former, backend.observer());
        Master.Node node = new Master.Node(RandomIds.next(), redis, journal, replays, former, backend::expectsFlushes);
        this.masters = new MasterSearch(node, backend.keyPrefix());
        List<String> kinds =
                Stream.of(Change.Kind.values()).map(Change.Kind::word).toList();
        backend.observer().watchJournal(journal::size, journal::bytes, kinds);
    }

    static Recovery start(Backend backend, ScriptRunner redis) {
        Recovery recovery = new Recovery(backend, redis);
        Scheduler ticks = new Scheduler("guard-session-journal", TICK, recovery::tick);
        backend.onClose(ticks::close);
        ticks.runWithin(Duration.ZERO);
        return recovery;
    }

    /** @param reply to the call that made the change */
    void note(Change change, Reply reply) {
        Master master = reply.server().equals(Reply.HIDDEN_SERVER) ? null : masters.named(reply.server());
        journal.add(change, master == null ? null : master.key());
    }

    /** Tries once to make a change that nobody waits for, even during a recovery. */
    void sendUnvouched(Change change) {
        var unused = replays.send(change);
    }

    /** While this is true, a change should not be sent: it would be made, and its caller would still get 503. */
    boolean isUnderWay() {
        for (Master master : masters.found()) {
            if (master.isRecovering()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether the latest poll proves that this reply came from whole data. If not, ask {@link #vouchesAfterPoll}. A change has
     * to be {@link #note noted} first.
     *
     * @param sentAt {@link System#nanoTime} before the call
     * @param existedAt a time at which the record is known to have existed. Emptying Redis changes neither the server nor the
     *     connection, so only a later poll proves that no ban was wiped before the record was made.
     */
    boolean vouchesFor(Reply reply, long sentAt, long existedAt) {
        Trust trust = trustIn(reply, sentAt);
        return trust != null && trust.connections() == redis.connections() && trust.polledAt() > existedAt;
    }

    /** False if the reply may have come from data that has lost a change. It fails if Redis is unavailable. */
    CompletableFuture<Boolean> vouchesAfterPoll(String key, Reply reply, long sentAt) {
        Master master = masters.named(reply.server());
        if (master != null && master.isRecovering()) {
            return CompletableFuture.completedFuture(false);
        }
        CompletableFuture<Void> polled = master != null
                ? master.poll()
                : masters.searchFor(key).thenCompose(searched -> {
                    Master found = masters.named(reply.server());
                    return found == null ? CompletableFuture.completedFuture(null) : found.poll();
                });
        return polled.thenApply(done -> trustIn(reply, sentAt) != null);
    }

    private @Nullable Trust trustIn(Reply reply, long sentAt) {
        Master master = masters.named(reply.server());
        Trust trust = master == null ? null : master.trust();
        // With hidden ids, the reply may have come from any of the masters.
        boolean mayBeAnother = reply.server().equals(Reply.HIDDEN_SERVER) && isUnderWay();
        return trust != null && sentAt - trust.since() >= 0 && !mayBeAnother ? trust : null;
    }

    private Duration tick() {
        journal.forgetOld();
        masters.tick();
        for (Master master : masters.found()) {
            if (master.isDue()) {
                var unused = master.poll();
            }
        }
        if (masters.found().stream().anyMatch(Master::hidesItsId)) {
            resendRecent();
        }
        return TICK;
    }

    /**
     * A failover behind a hidden id goes unseen if it loses only what came after the last marker. So each change is sent twice
     * more. By the second time a marker has followed it, and Redis cannot lose the change and keep that marker.
     */
    private void resendRecent() {
        if (System.nanoTime() - nextResend < 0) {
            return;
        }
        nextResend = System.nanoTime() + RESEND_INTERVAL.toNanos();
        if (resend == null || resend.isComplete()) {
            resend = replays.after(positionTwoResendsAgo, null);
            positionTwoResendsAgo = positionAtLastResend;
            positionAtLastResend = journal.position();
        }
        var unused = resend.proceed();
    }
}
