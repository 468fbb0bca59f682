package dev.guard.spring.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import dev.guard.internal.support.Scheduler;
import io.lettuce.core.GetExArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.StatefulRedisConnectionImpl;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConfiguration.SentinelConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** One connection of Guard's own, through Lettuce's asynchronous API. */
final class LettuceTransport implements RedisTransport {
    private record Connection(
            StatefulConnection<byte[], byte[]> connection,
            RedisClusterAsyncCommands<byte[], byte[]> commands,
            boolean hasGetEx) {}

    private final ConnectionCounter connections = new ConnectionCounter(this::numberShards);
    private final LettuceClient client;
    private final boolean cluster;
    private final Duration timeout;
    private final @Nullable SentinelWatch sentinels;
    private volatile @Nullable Connection active;
    private volatile int[] shards;

    LettuceTransport(RedisConnectionFactory factory, Duration timeout) {
        this.client = new LettuceClient(factory, timeout, connections);
        this.cluster = client.get() instanceof RedisClusterClient;
        this.timeout = timeout;
        this.shards = new int[cluster ? SlotHash.SLOT_COUNT : 1];
        this.sentinels = LettuceClient.addressesOf(factory) instanceof SentinelConfiguration given
                ? new SentinelWatch(
                        (RedisClient) client.get(),
                        Objects.requireNonNull(given.getMaster()).getName(),
                        this::leaveOldMaster)
                : null;
    }

    @Override
    public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        Connection current = active;
        if (current == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("not connected"));
        }
        RedisFuture<List<Object>> reply = withSource
                ? current.commands().eval(script.source(), ScriptOutputType.MULTI, keys, args)
                : current.commands().evalsha(script.sha(), ScriptOutputType.MULTI, keys, args);
        return reply.toCompletableFuture();
    }

    @Override
    public boolean hasGetEx() {
        Connection current = active;
        return current != null && current.hasGetEx();
    }

    @Override
    public CompletableFuture<byte[]> getEx(byte[] key) {
        Connection current = active;
        if (current == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("not connected"));
        }
        try {
            return current.commands().getex(key, new GetExArgs()).toCompletableFuture();
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public void connect() {
        if (client.get() instanceof RedisClusterClient clusterClient) {
            connect(clusterClient);
        } else {
            if (sentinels != null) {
                sentinels.start();
            }
            connect((RedisClient) client.get());
        }
        connections.raise(); // Calls went to the old connection until now.
    }

    /** Synchronized, so that a switch of master that comes meanwhile applies to the new connection. */
    private synchronized void connect(RedisClient single) {
        Connection old = active;
        active = null;
        closeLater(old);
        var connection = single.connect(ByteArrayCodec.INSTANCE);
        active = new Connection(connection, connection.async(), speaksResp3(connection));
    }

    /**
     * The server answers the calls that came before, and closes the connection. Lettuce then asks Sentinel where to reconnect,
     * and sends the later calls there. So no call fails, and none runs twice.
     */
    private synchronized void leaveOldMaster() {
        Connection current = active;
        if (current != null) {
            var unused = current.commands().quit();
        }
    }

    /**
     * Such a server answers an unknown command with an error. An older proxy, such as twemproxy, closes the connection
     * instead, and Lettuce would send the command again after each reconnect.
     */
    private static boolean speaksResp3(StatefulConnection<byte[], byte[]> connection) {
        return connection instanceof StatefulRedisConnectionImpl<?, ?> known
                && known.getConnectionState().getNegotiatedProtocolVersion() == ProtocolVersion.RESP3;
    }

    private void connect(RedisClusterClient clusterClient) {
        clusterClient.refreshPartitions();
        numberShards(clusterClient.getPartitions());
        var connection = clusterClient.connect(ByteArrayCodec.INSTANCE);
        Connection old = active;
        active = new Connection(connection, connection.async(), true);
        closeLater(old);
    }

    /** A master's number is its lowest slot, which its replica inherits. */
    private void numberShards(Collection<RedisClusterNode> nodes) {
        int[] lowestSlots = new int[SlotHash.SLOT_COUNT];
        for (RedisClusterNode node : nodes) {
            List<Integer> slots = node.getSlots();
            slots.forEach(slot -> lowestSlots[slot] = slots.get(0));
        }
        shards = lowestSlots;
    }

    /**
     * Closes a connection after the calls on it have run out of time. Closing it at once would fail calls to healthy
     * masters, and would refuse callers whose command a stalled Redis may still run.
     */
    private void closeLater(@Nullable Connection old) {
        if (old != null) {
            Scheduler.after(timeout, () -> {
                var unused = old.connection().closeAsync();
            });
        }
    }

    @Override
    public long connections() {
        return connections.count();
    }

    @Override
    public boolean isCluster() {
        return cluster;
    }

    @Override
    public int slotOf(String key) {
        return cluster ? SlotHash.getSlot(key.getBytes(UTF_8)) : 0;
    }

    @Override
    public int shardOf(int slot) {
        return shards[slot];
    }

    @Override
    public void close() {
        if (sentinels != null) {
            sentinels.close();
        }
        client.close();
    }
}
