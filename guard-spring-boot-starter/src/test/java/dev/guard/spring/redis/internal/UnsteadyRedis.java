package dev.guard.spring.redis.internal;

import static dev.guard.spring.redis.internal.Topology.until;

import dev.guard.testing.RedisServer;
import io.lettuce.core.KillArgs;
import java.net.InetSocketAddress;
import java.util.Map;

/** Real servers that lose data on demand. Where there are several masters, the first one does. */
final class UnsteadyRedis implements AutoCloseable {
    enum Shape {
        ONE_SERVER,
        SENTINEL,
        CLUSTER,
        PROXY
    }

    enum Loss {
        OLDER_SNAPSHOT,
        EMPTY_RESTART,
        FLUSH,
        PLANNED_FAILOVER,
        PLANNED_FAILOVER_WITH_LAG,
        KILLED_MASTER,
        KILLED_MASTER_WITH_LAG;

        boolean empties() {
            return this == EMPTY_RESTART || this == FLUSH;
        }

        boolean lags() {
            return this == PLANNED_FAILOVER_WITH_LAG || this == KILLED_MASTER_WITH_LAG;
        }

        boolean isPlanned() {
            return this == PLANNED_FAILOVER || this == PLANNED_FAILOVER_WITH_LAG;
        }
    }

    private final Shape shape;
    private final Topology topology;
    private RedisServer master;
    private boolean hasReplica;

    UnsteadyRedis(Shape shape) {
        this.shape = shape;
        this.topology = switch (shape) {
            case ONE_SERVER -> Topology.standalone();
            case SENTINEL -> Topology.sentinel();
            case CLUSTER -> Topology.cluster();
            case PROXY -> Topology.nutcracker();
        };
        this.master = topology.masters().get(0);
        this.hasReplica = shape == Shape.SENTINEL || shape == Shape.CLUSTER;
        setSentinelPatience(60_000); // A busy machine must not cause a failover.
    }

    Topology topology() {
        return topology;
    }

    RedisServer master() {
        return master;
    }

    /** What was written before this call survives the loss, unless that empties Redis. It also takes the snapshot. */
    void prepare(Loss loss) {
        master.commands().save();
        if (hasReplica) {
            long written = offsetOf(master);
            until(() -> offsetOf(replica()) >= written);
            replica().commands().save();
        }
        if (loss.lags()) {
            replica().commands().configSet(Map.of("masteruser", "nobody", "masterauth", "wrong"));
            replica().commands().clientKill(KillArgs.Builder.typeMaster());
        }
    }

    /** Returns when the server that is now the master has started, or has been promoted. */
    void cause(Loss loss) {
        switch (loss) {
            case OLDER_SNAPSHOT -> master.restart();
            case EMPTY_RESTART -> {
                master.deleteSnapshot();
                master.restart();
            }
            case FLUSH -> master.commands().flushall();
            default -> failOver(loss);
        }
    }

    private void failOver(Loss loss) {
        RedisServer replica = replica();
        if (!loss.isPlanned()) {
            master.kill();
            setSentinelPatience(1000);
        } else if (shape == Shape.SENTINEL) {
            until(() -> sentinel().sentinelCommands().failover("main").equals("OK"));
        } else {
            replica.commands().clusterFailover(loss.lags());
        }
        until(() -> shape == Shape.SENTINEL
                ? ((InetSocketAddress) sentinel().sentinelCommands().getMasterAddrByName("main")).getPort()
                        == replica.port()
                : replica.commands().info("replication").contains("role:master"));
        setSentinelPatience(60_000);
        master = replica;
        hasReplica = false;
    }

    private void setSentinelPatience(int millis) {
        if (shape == Shape.SENTINEL) {
            sentinel().sentinelCommands().set("main", "down-after-milliseconds", Integer.toString(millis));
        }
    }

    private static long offsetOf(RedisServer server) {
        return Long.parseLong(
                server.commands().info("replication").replaceAll("(?s).*master_repl_offset:(\\d+).*", "$1"));
    }

    private RedisServer replica() {
        return (RedisServer) topology.others().get(0);
    }

    RedisServer sentinel() {
        return (RedisServer) topology.others().get(1);
    }

    @Override
    public void close() {
        topology.close();
    }
}
