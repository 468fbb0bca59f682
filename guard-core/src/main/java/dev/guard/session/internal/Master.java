package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.session.internal.Replays.Replay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One master, and whichever server takes its place. This node believes its answers only while it has lost nothing.
 *
 * <p>Each poll leaves a marker there, with the position that the {@link Journal} has reached. Redis replicates and saves its
 * writes in order. So after a failover or a restart, the marker that has survived says from where to replay.
 */
final class Master {
    /** As the known server, this matches no real one. */
    static final String ANOTHER_SERVER = "?";

    private static final Logger log = LoggerFactory.getLogger(Master.class);
    private static final Script POLL = Script.load(Master.class, "/dev/guard/internal/redis/server.lua", "poll.lua")
            .tellingItsServer();

    private static final long POLL_NANOS = Duration.ofSeconds(1).toNanos();

    /** A recovery takes three polls: one finds the loss, one comes before the replay, and one after it. */
    private static final int MAX_STEPS = 3;

    /** A pause that a poll has found this old ends by its limit in {@code poll.lua}, and not because all have replayed. */
    private static final long NEARLY_OVER_MILLIS = 9_500;

    /** Requests wait this long for a replay. It goes on after that, and they get 503. */
    private static final long REPLAY_WAIT_MILLIS = 250;

    /**
     * What the latest poll proved.
     *
     * @param since on the {@link System#nanoTime} scale. A call from before this may have seen old data.
     * @param connections {@link ScriptRunner#connections} before the poll
     * @param polledAt on Redis's clock
     */
    record Trust(long since, long connections, long polledAt) {}

    /** What the masters of one node share. {@code id} is new at each start. */
    record Node(
            String id,
            ScriptRunner redis,
            Journal journal,
            Replays replays,
            FormerServers former,
            BooleanSupplier expectsFlushes) {}

    private final Node node;
    private final String key;
    private final List<String> keys;
    private final SharedRuns polls = new SharedRuns(this::pollAndPlan);

    private volatile String name;
    private volatile @Nullable Trust trust;
    private volatile boolean recovering;
    private volatile boolean silent;
    private volatile boolean hidesItsId;
    private volatile long nextPoll = System.nanoTime();

    // Only a poll uses these, and polls do not overlap.
    private String server;
    private long serial;
    private long writtenSerial;
    private long knownNodes;
    private long pauseAge;
    private boolean wasEverInDoubt;

    /** Null unless this node has to replay. */
    private @Nullable Loss loss;

    private static final class Loss {
        final long position;

        @Nullable
        Replay replay;

        Loss(long position) {
            this.position = position;
        }
    }

    /**
     * Does not poll yet.
     *
     * @param key what the poll's keys start with; its hash tag is on this master
     * @param server empty, or {@link #ANOTHER_SERVER} to begin with a pause
     */
    Master(Node node, String key, String name, String server) {
        this.node = node;
        this.key = key;
        this.keys = List.of(key + "pause", key + "nodes", key + node.id());
        this.name = name;
        this.server = server;
    }

    String key() {
        return key;
    }

    /** The {@link Reply#server} of the latest poll. */
    String name() {
        return name;
    }

    /** Null before the first poll, and from a loss until all nodes have replayed. */
    @Nullable
    Trust trust() {
        return trust;
    }

    /** Whether the master answers, but this node or another has still to replay. */
    boolean isRecovering() {
        return recovering;
    }

    /** Whether the latest poll failed. */
    boolean isSilent() {
        return silent;
    }

    boolean hidesItsId() {
        return hidesItsId;
    }

    /** A poll is due each second, and at once while something is wrong. */
    boolean isDue() {
        return System.nanoTime() - nextPoll >= 0;
    }

    /** Ends after a poll that begins after this call. */
    CompletableFuture<Void> poll() {
        return polls.run();
    }

    private CompletableFuture<Void> pollAndPlan() {
        long start = System.nanoTime();
        nextPoll = start + POLL_NANOS;
        return pollNow(MAX_STEPS).whenComplete((done, failure) -> {
            silent = failure != null;
            recovering = failure == null && trust == null;
            if (failure != null || trust == null) {
                nextPoll = start;
            }
        });
    }

    private CompletableFuture<Void> pollNow(int stepsLeft) {
        if (stepsLeft == 0) {
            return CompletableFuture.completedFuture(null);
        }
        long connections = node.redis().connections();
        serial++;
        List<String> args = List.of(
                node.id(),
                server,
                Long.toString(node.expectsFlushes().getAsBoolean() ? 0 : writtenSerial),
                Long.toString(serial),
                Long.toString(loss == null ? node.journal().position() : loss.position),
                loss == null ? "0" : "1",
                Long.toString(knownNodes),
                String.join(" ", node.former().ids()));
        return node.redis().submit(POLL, keys, args).thenCompose(reply -> take(reply, connections, stepsLeft - 1));
    }

    private CompletableFuture<Void> take(Reply reply, long connections, int stepsLeft) {
        if (reply.size() == 0) {
            return CompletableFuture.failedFuture(GuardException.unavailable(null));
        }
        boolean isWhole = reply.number(1) == 1;
        boolean isPaused = reply.number(4) >= 0;
        if (isWhole && !isPaused && pauseAge >= NEARLY_OVER_MILLIS) {
            log.warn("A node has not replayed its changes to sessions since Redis lost data, and Guard has stopped"
                    + " waiting for it. Its logouts and bans are undone until it is back");
        }
        pauseAge = reply.number(4);
        if (!isWhole || isPaused) {
            trust = null;
            recovering = true;
            wasEverInDoubt = true;
        }
        // A name that is no server's id stands for one connection, which cannot reach two servers in turn.
        if (name.equals(server) && !hidesItsId && !server.equals(reply.text(0))) {
            node.former().note(server);
        }
        // A caller that sees the new name must also see that the trust is gone.
        name = reply.server();
        server = reply.text(0);
        hidesItsId = server.equals(Reply.HIDDEN_SERVER);
        if (!isWhole) {
            log.info(
                    "Redis has restarted, failed over or lost data. Guard applies its recent changes to sessions again");
            writtenSerial = reply.number(2);
            loss = new Loss(reply.number(3));
            // A new marker comes before the replay, so that a loss during the replay shows too.
            return pollNow(stepsLeft);
        }
        writtenSerial = serial;
        if (loss != null) {
            return replay(loss, stepsLeft);
        }
        if (!isPaused) {
            knownNodes = reply.number(5);
            trust = new Trust(trustedSince(), connections, reply.now());
        }
        return CompletableFuture.completedFuture(null);
    }

    /** The first poll also vouches for the calls that were sent just before it. */
    private long trustedSince() {
        Trust before = trust;
        return before != null ? before.since() : System.nanoTime() - (wasEverInDoubt ? 0 : Long.MAX_VALUE / 2);
    }

    private CompletableFuture<Void> replay(Loss lost, int stepsLeft) {
        if (lost.replay == null) {
            lost.replay = node.replays().after(lost.position, key);
        }
        return lost.replay
                .proceed()
                .copy()
                .completeOnTimeout(false, REPLAY_WAIT_MILLIS, TimeUnit.MILLISECONDS)
                .thenCompose(isDone -> {
                    if (!isDone) {
                        return CompletableFuture.completedFuture(null);
                    }
                    loss = null;
                    return pollNow(stepsLeft);
                });
    }
}
