package dev.guard.spring.redis.internal;

import dev.guard.internal.support.Scheduler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisException;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells when Sentinel names another master. After a planned failover the old master stays up, and takes writes for about
 * ten seconds more, all of which are lost. Nothing on a connection to it shows that.
 *
 * <p>This asks, and does not subscribe to {@code +switch-master}. Sentinel answers with the new master from the promotion on,
 * but sends that message only when the other replicas have followed. An answer cannot be missed during a reconnect, and it
 * needs no right that connecting does not need. Lettuce's {@code MasterReplica} subscribes, and then waits five seconds.
 */
final class SentinelWatch implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(100);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final RedisClient client;
    private final String masterName;
    private final Runnable onSwitch;
    private final Scheduler scheduler = new Scheduler("guard-redis-sentinel", RETRY, this::poll);
    private @Nullable StatefulRedisSentinelConnection<String, String> sentinel;
    private volatile @Nullable SocketAddress master;

    SentinelWatch(RedisClient client, String masterName, Runnable onSwitch) {
        this.client = client;
        this.masterName = masterName;
        this.onSwitch = onSwitch;
    }

    /** Call it before connecting to the master, so that no switch falls in between. It throws if no Sentinel answers. */
    void start() {
        if (master == null) {
            ask();
            scheduler.runWithin(INTERVAL);
        }
    }

    private Duration poll() {
        try {
            ask();
            return INTERVAL;
        } catch (RedisException noAnswer) {
            return RETRY; // The master may well be up. If it is not, the watchdog says so.
        }
    }

    private synchronized void ask() {
        SocketAddress before = master;
        SocketAddress named = namedMaster();
        if (named != null && !named.equals(before)) {
            master = named;
            if (before != null) {
                onSwitch.run();
            }
        }
    }

    /** A connection stays with its Sentinel for good. A new one goes to the first that answers, as Lettuce's own lookup does. */
    private @Nullable SocketAddress namedMaster() {
        if (sentinel != null && sentinel.isOpen()) {
            try {
                return sentinel.sync().getMasterAddrByName(masterName);
            } catch (RedisCommandTimeoutException silent) {
                // Another Sentinel may answer.
            }
        }
        if (sentinel != null) {
            var unused = sentinel.closeAsync();
            sentinel = null;
        }
        sentinel = client.connectSentinel();
        return sentinel.sync().getMasterAddrByName(masterName);
    }

    /** Its connection is closed with the client. */
    @Override
    public void close() {
        scheduler.close();
    }
}
