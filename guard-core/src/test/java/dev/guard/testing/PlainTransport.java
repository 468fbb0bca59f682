package dev.guard.testing;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import io.lettuce.core.GetExArgs;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** One Lettuce connection to a standalone server, for tests that have no Spring. */
public final class PlainTransport implements RedisTransport {
    private final StatefulRedisConnection<byte[], byte[]> connection;
    private final AtomicLong connections = new AtomicLong();

    public PlainTransport(RedisServer server) {
        connection = RedisServer.CLIENT.connect(ByteArrayCodec.INSTANCE, server.uri());
        connection.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> lost) {
                connections.incrementAndGet();
            }
        });
    }

    @Override
    public long connections() {
        return connections.get();
    }

    @Override
    public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        return (withSource
                        ? connection.async().<List<Object>>eval(script.source(), ScriptOutputType.MULTI, keys, args)
                        : connection.async().<List<Object>>evalsha(script.sha(), ScriptOutputType.MULTI, keys, args))
                .toCompletableFuture();
    }

    @Override
    public boolean hasGetEx() {
        return true;
    }

    @Override
    public CompletableFuture<byte[]> getEx(byte[] key) {
        return connection.async().getex(key, new GetExArgs()).toCompletableFuture();
    }

    @Override
    public void close() {
        connection.close();
    }
}
