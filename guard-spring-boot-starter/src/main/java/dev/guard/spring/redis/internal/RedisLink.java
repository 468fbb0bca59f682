package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.redis.SetupProblem;
import dev.guard.internal.redis.Sharded;
import dev.guard.internal.redis.Shortcut;
import dev.guard.internal.support.Observer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * A script runner on the best transport that the application's connection factory allows. It can be closed and opened again.
 * While it is closed, calls end as when Redis is down.
 */
final class RedisLink implements ScriptRunner, AutoCloseable {
    private final Supplier<RedisTransport> transports;
    private final Function<RedisTransport, RedisScriptRunner> runners;
    private final CompletableFuture<String> evictionPolicy = new CompletableFuture<>();

    /** Null while closed. */
    private @Nullable RedisTransport transport;

    private volatile RedisScriptRunner runner;

    RedisLink(RedisConnectionFactory factory, String keyPrefix, Duration timeout, Sharded sharded, Observer observer) {
        transports = () -> transportFor(factory, timeout);
        runners = over -> new RedisScriptRunner(over, keyPrefix, timeout, sharded, observer);
        runner = connect();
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

    private RedisScriptRunner connect() {
        transport = transports.get();
        RedisScriptRunner connected = runners.apply(transport);
        var unused = connected.evictionPolicy().thenAccept(evictionPolicy::complete);
        return connected;
    }

    RedisScriptRunner runner() {
        return runner;
    }

    /** As {@link RedisScriptRunner#evictionPolicy}, for any of this link's connections. */
    CompletableFuture<String> evictionPolicy() {
        return evictionPolicy;
    }

    @Override
    public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
        return runner.submit(script, keys, args);
    }

    @Override
    public CompletableFuture<Reply> submit(Script script, String key, List<String> args, Shortcut shortcut) {
        return runner.submit(script, key, args, shortcut);
    }

    @Override
    public Object groupOf(String key) {
        return runner.groupOf(key);
    }

    @Override
    public long connections() {
        return runner.connections();
    }

    @Override
    public Optional<String> problem() {
        return runner.problem();
    }

    /** Start-up is over by now, so what is wrong with the Redis goes to the log. */
    synchronized void reopen() {
        if (transport == null) {
            runner = connect();
            runner.setupProblems().forEach(SetupProblem::log);
        }
    }

    @Override
    public synchronized void close() {
        if (transport != null) {
            runner.close();
            transport.close();
            transport = null;
        }
    }
}
