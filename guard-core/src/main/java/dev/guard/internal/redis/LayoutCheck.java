package dev.guard.internal.redis;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps {@link KeyGroups} true to what is behind the address, which a team can change while this node runs. */
final class LayoutCheck {
    private static final Logger log = LoggerFactory.getLogger(LayoutCheck.class);
    private static final Duration INTERVAL = Duration.ofMinutes(1);
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration MAX_WAIT = Duration.ofSeconds(5);

    static final SetupProblem NOT_ONE_SERVER = new SetupProblem(
            "Redis has shards behind a proxy, but guard.redis.sharded or an earlier test said that it is one server.",
            "Set guard.redis.sharded=true, so that Guard always keeps keys with different hash tags apart.");

    private final Probes probes;
    private final KeyGroups groups;
    private final Sharded sharded;
    private long lastRun = System.nanoTime();

    LayoutCheck(Probes probes, KeyGroups groups, Sharded sharded) {
        this.probes = probes;
        this.groups = groups;
        this.sharded = sharded;
    }

    /** A node that makes no calls makes no tests either. */
    boolean isDue(Breaker breaker, long now) {
        Duration pause = groups.isOneServer() ? INTERVAL : RETRY;
        return sharded == Sharded.AUTO
                && groups.isOpenToTest()
                && now - lastRun > pause.toNanos()
                && breaker.state() != Breaker.State.DOWN
                && breaker.hasAnsweredSince(lastRun);
    }

    /** After an outage, the address may lead somewhere else. */
    void forgetResult() {
        if (sharded == Sharded.AUTO) {
            groups.forget();
        }
    }

    /** A test that proves nothing changes nothing. Returns a problem if keys were being mixed and must not be. */
    Optional<SetupProblem> run() throws InterruptedException {
        try {
            if (!groups.isOpenToTest()) {
                return Optional.empty();
            } else if (probes.reachOneServer().get(MAX_WAIT.toNanos(), TimeUnit.NANOSECONDS)) {
                groups.foundOneServer();
            } else if (groups.foundProxy()) {
                return Optional.of(NOT_ONE_SERVER);
            }
        } catch (ExecutionException | TimeoutException e) {
            log.debug("Could not tell whether Redis has shards ({})", RedisError.describe(e));
        } finally {
            lastRun = System.nanoTime();
        }
        return Optional.empty();
    }
}
