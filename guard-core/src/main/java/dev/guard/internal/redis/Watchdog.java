package dev.guard.internal.redis;

import dev.guard.internal.redis.Breaker.State;
import dev.guard.internal.support.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each master's {@link Breaker}, and the one thread that connects, probes and reconnects. */
final class Watchdog implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final Duration START_UP_WAIT = Duration.ofSeconds(10);

    private final RedisTransport transport;
    private final KeyGroups groups;
    private final Probes probes;
    private final Diagnosis diagnosis;
    private final LayoutCheck layout;
    private final long timeoutNanos;
    private final PauseDetector pauses;
    private final Map<Integer, Shard> shards = new ConcurrentHashMap<>();
    private final CompletableFuture<String> evictionPolicy = new CompletableFuture<>();
    private final CompletableFuture<List<SetupProblem>> firstContact = new CompletableFuture<>();
    private final Scheduler scheduler = new Scheduler("guard-redis-watchdog", PAUSE, this::watch);
    private boolean contacted;
    private long nextProbe = System.nanoTime();
    private volatile boolean closed;

    Watchdog(
            RedisTransport transport,
            BatchSender sender,
            KeyGroups groups,
            Sharded sharded,
            long timeoutNanos,
            PauseDetector pauses) {
        this.pauses = pauses;
        this.transport = transport;
        this.groups = groups;
        this.probes = new Probes(sender, groups, this::shardOfKey);
        this.diagnosis = new Diagnosis(probes, groups, this::shardOfKey, timeoutNanos);
        this.layout = new LayoutCheck(probes, groups, sharded);
        this.timeoutNanos = timeoutNanos;
    }

    /**
     * Makes first contact, which in a fresh JVM takes longer than any call may. It returns if Redis is down, too.
     *
     * @return what is wrong with the set-up, for the caller to report; problems that show later are logged
     */
    List<SetupProblem> start() {
        scheduler.runWithin(Duration.ZERO);
        try {
            return firstContact.get(START_UP_WAIT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            String key = probes.randomKey();
            shardOfKey(key).breaker().probeFailed(key, State.DOWN, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return firstContact.complete(List.of()) ? List.of() : firstContact.join();
    }

    CompletableFuture<String> evictionPolicy() {
        return evictionPolicy;
    }

    Shard shardOf(int slot) {
        int number = transport.shardOf(slot);
        Shard known = shards.get(number);
        return known != null
                ? known
                : shards.computeIfAbsent(
                        number, absent -> new Shard("#" + number, new Breaker(timeoutNanos, pauses), new RedisClock()));
    }

    Shard shardOfKey(String key) {
        return shardOf(transport.slotOf(key));
    }

    Stream<Breaker> breakers() {
        return shards.values().stream().map(Shard::breaker);
    }

    /** Has this key's server probed. See {@link Breaker#suspect}. */
    void suspect(String key, @Nullable Throwable failure) {
        if (shardOfKey(key).breaker().suspect(groups.probeKeyBeside(key), failure)) {
            scheduler.runWithin(Duration.ZERO);
        }
    }

    private Duration watch() throws InterruptedException {
        if (!contacted) {
            List<SetupProblem> problems = connectFirst();
            contacted = true;
            if (!firstContact.complete(problems)) {
                problems.forEach(SetupProblem::log);
            }
        }
        long rest = nextProbe - System.nanoTime();
        if (rest > 0) {
            return Duration.ofNanos(rest); // A new suspect does not cut short the pause after a probe.
        }
        for (Breaker breaker : breakers().toList()) {
            String key = breaker.suspectKey();
            if (key != null) {
                check(breaker, key);
                nextProbe = System.nanoTime() + PAUSE.toNanos();
            }
            if (layout.isDue(breaker, System.nanoTime())) {
                layout.run().ifPresent(SetupProblem::log);
            }
        }
        return PAUSE;
    }

    private List<SetupProblem> connectFirst() throws InterruptedException {
        String key = probes.randomKey();
        Throwable failure = connect();
        if (failure != null) {
            failure = connect(); // loading the client's classes can outlast its connect timeout
        }
        if (failure == null) {
            failure = Probes.failureOf(probes.selfTest(key), START_UP_WAIT.toNanos());
        }
        if (failure == null) {
            List<SetupProblem> problems = new ArrayList<>();
            layout.run().ifPresent(problems::add);
            if (isWritableReplica(key)) {
                shardOfKey(key).breaker().note(key, State.DOWN, replicaFailure());
                problems.add(ServerCheck.WRITABLE_REPLICA);
            }
            return groups.mayBeProxy() ? checkOtherShards(problems) : problems;
        }
        return firstFailure(key, failure);
    }

    /** The first key may have met the only shard that works. */
    private List<SetupProblem> checkOtherShards(List<SetupProblem> problems) throws InterruptedException {
        Map<String, Future<Reply>> tests = Stream.generate(probes::randomKey)
                .limit(Diagnosis.OTHER_KEYS)
                .collect(Collectors.toMap(key -> key, probes::selfTest));
        for (Map.Entry<String, Future<Reply>> test : tests.entrySet()) {
            Throwable failure = Probes.failureOf(test.getValue(), timeoutNanos);
            if (failure != null) {
                problems.addAll(firstFailure(test.getKey(), failure));
                break;
            }
        }
        return problems;
    }

    private List<SetupProblem> firstFailure(String key, Throwable failure) throws InterruptedException {
        Breaker breaker = shardOfKey(key).breaker();
        RedisError error = RedisError.of(failure);
        if (error == RedisError.REJECTED || (error == RedisError.MOVED && !transport.isCluster())) {
            breaker.note(key, error == RedisError.MOVED ? State.PARTLY_DOWN : State.REJECTING, failure);
            return List.of(ServerCheck.rejection(RedisError.describe(failure)));
        }
        State found = diagnosis.stateAfter(breaker, key, failure);
        if (found != State.UP) {
            breaker.probeFailed(key, found, failure);
        }
        return List.of();
    }

    /** For a server that has passed the self-test. It also notes whether the server may evict keys. */
    private boolean isWritableReplica(String key) throws InterruptedException {
        ServerCheck server = ServerCheck.of(probes, key);
        if (server.evictionPolicy() != null) {
            evictionPolicy.complete(server.evictionPolicy());
        }
        return server.isReplica();
    }

    /** Such a replica counts as down, since it may not have seen a logout. */
    private static Throwable replicaFailure() {
        return new IllegalStateException(
                ServerCheck.WRITABLE_REPLICA.problem() + " " + ServerCheck.WRITABLE_REPLICA.action());
    }

    private void check(Breaker breaker, String key) throws InterruptedException {
        State before = breaker.state();
        Throwable failure = before == State.DOWN ? connect() : null;
        if (failure == null) {
            failure = Probes.failureOf(probes.selfTest(key), timeoutNanos);
        }
        State found = failure == null ? State.UP : diagnosis.stateAfter(breaker, key, failure);
        if (before == State.DOWN && found != State.DOWN) {
            layout.forgetResult();
        }
        if (failure != null && found != State.UP) {
            if (!closed) {
                breaker.probeFailed(key, found, failure);
            }
            return;
        }
        if (before != State.UP) {
            if (isWritableReplica(key)) {
                breaker.probeFailed(key, State.DOWN, replicaFailure());
                return;
            }
            layout.run().ifPresent(SetupProblem::log);
        }
        breaker.probeSucceeded();
    }

    private @Nullable Throwable connect() {
        try {
            transport.connect();
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }

    @Override
    public void close() {
        closed = true;
        scheduler.close();
    }
}
