package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Sharded;
import dev.guard.internal.support.Observer;
import java.time.Duration;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Creates a script runner on the best transport that the application's connection factory allows, and closes both. */
final class RedisLink implements AutoCloseable {
    private final RedisTransport transport;
    private final RedisScriptRunner runner;

    RedisLink(RedisConnectionFactory factory, String keyPrefix, Duration timeout, Sharded sharded, Observer observer) {
        transport = transportFor(factory, timeout);
        runner = new RedisScriptRunner(transport, keyPrefix, timeout, sharded, observer);
    }

    static RedisTransport transportFor(RedisConnectionFactory factory, Duration timeout) {
        // By name, as Lettuce may be absent; and no subclass, which may connect in a way of its own.
        boolean lettuce = factory.getClass()
                .getName()
                .equals("org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory");
        return lettuce && LettuceClient.canCopy(factory)
                ? new LettuceTransport(factory, timeout)
                : new BlockingTransport(factory, timeout);
    }

    RedisScriptRunner runner() {
        return runner;
    }

    @Override
    public void close() {
        runner.close();
        transport.close();
    }
}
