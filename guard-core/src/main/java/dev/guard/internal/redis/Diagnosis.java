package dev.guard.internal.redis;

import dev.guard.internal.redis.Breaker.State;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says what a failed probe means for a master, with further probes where that is in doubt. Its methods block. */
final class Diagnosis {
    static final int OTHER_KEYS = 8;

    private final Probes probes;
    private final KeyGroups groups;
    private final Function<String, Shard> shards;
    private final long timeoutNanos;

    Diagnosis(Probes probes, KeyGroups groups, Function<String, Shard> shards, long timeoutNanos) {
        this.probes = probes;
        this.groups = groups;
        this.shards = shards;
        this.timeoutNanos = timeoutNanos;
    }

    State stateAfter(Breaker breaker, String key, Throwable failure) throws InterruptedException {
        return switch (RedisError.of(failure)) {
            case MIGRATING -> State.UP;
            case FULL -> State.FULL;
            // A Redis that rejects scripts is up: callers should get its error, not a 503 that hides it.
            case REJECTED, CROSS_SLOT -> State.REJECTING;
            case NO_ANSWER -> breaker.isSilent() ? outage(breaker, key) : unansweredAmongAnswers(breaker, key);
            case MOVED, NO_SCRIPT, UNREACHABLE -> outage(breaker, key);
        };
    }

    /** Behind a proxy, one shard's outage must not stop the calls to the others. */
    private State outage(Breaker breaker, String key) throws InterruptedException {
        return groups.mayBeProxy() && anotherKeyAnswers(breaker) ? probeAgain(key) : State.DOWN;
    }

    /**
     * The probe got no answer, but calls do. Usually it waits in a backlog, which is no fault of Redis's. But if a later
     * probe overtakes it, there is no backlog, and its key may belong to a silent server.
     */
    private State unansweredAmongAnswers(Breaker breaker, String key) throws InterruptedException {
        return !groups.isOneServer() && anotherKeyAnswers(breaker) ? probeAgain(key) : breaker.state();
    }

    /** Another key may have been answered only because the outage or the backlog had just ended. */
    private State probeAgain(String key) throws InterruptedException {
        if (Probes.failureOf(probes.selfTest(key), timeoutNanos) == null) {
            return State.UP;
        }
        return groups.mayBeProxy() ? State.PARTLY_DOWN : State.DOWN;
    }

    private boolean anotherKeyAnswers(Breaker breaker) throws InterruptedException {
        CompletableFuture<Reply> first = new CompletableFuture<>();
        CompletableFuture<?>[] all = Stream.generate(probes::randomKey)
                .limit(OTHER_KEYS)
                .filter(key -> shards.apply(key).breaker() == breaker)
                .map(key -> probes.selfTest(key).thenAccept(first::complete))
                .toArray(CompletableFuture<?>[]::new);
        Probes.failureOf(CompletableFuture.anyOf(first, CompletableFuture.allOf(all)), timeoutNanos / 2);
        return first.isDone();
    }
}
