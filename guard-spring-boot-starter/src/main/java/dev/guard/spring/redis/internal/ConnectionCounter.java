package dev.guard.spring.redis.internal;

import io.lettuce.core.cluster.event.ClusterTopologyChangedEvent;
import io.lettuce.core.cluster.event.MovedRedirectionEvent;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.event.DefaultEventBus;
import io.lettuce.core.event.Event;
import io.lettuce.core.event.connection.ConnectedEvent;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import reactor.core.scheduler.Schedulers;

/**
 * Counts the moments from which Lettuce may send a command to another server. Lettuce publishes each of them before it sends
 * anything there. A subscriber could hear too late, so this is the bus itself.
 */
final class ConnectionCounter extends DefaultEventBus {
    /** Shared by all clients, so that a new one never gives a count that an earlier one gave. */
    private static final AtomicLong NEXT = new AtomicLong();

    private final AtomicLong count = new AtomicLong(NEXT.incrementAndGet());

    private final Consumer<List<RedisClusterNode>> onNewTopology;

    /** @param onNewTopology is given a Cluster's nodes when they or their slots change, before the count rises */
    ConnectionCounter(Consumer<List<RedisClusterNode>> onNewTopology) {
        super(Schedulers.immediate());
        this.onNewTopology = onNewTopology;
    }

    @Override
    public void publish(Event event) {
        if (event instanceof ClusterTopologyChangedEvent changed) {
            onNewTopology.accept(changed.after());
            raise();
        } else if (event instanceof ConnectedEvent || event instanceof MovedRedirectionEvent) {
            raise();
        }
        super.publish(event);
    }

    void raise() {
        count.accumulateAndGet(NEXT.incrementAndGet(), Math::max);
    }

    long count() {
        return count.get();
    }
}
