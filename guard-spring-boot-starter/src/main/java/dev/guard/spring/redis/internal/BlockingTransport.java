package dev.guard.spring.redis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import dev.guard.internal.support.Causes;
import dev.guard.internal.support.OverloadException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Any connection factory, such as Jedis's or Redisson's. Spring Data Redis has no timeout per call, so calls block a
 * small pool of threads in place of their callers, who can then leave on time.
 */
final class BlockingTransport implements RedisTransport {
    private static final int THREADS = 16;
    private static final int QUEUED_BATCHES = 16_384;

    private final RedisConnectionFactory factory;
    private final ThreadPoolExecutor pool;
    private final long timeoutNanos;
    private volatile long lastCallNanos;
    private volatile boolean cluster;

    BlockingTransport(RedisConnectionFactory factory, Duration timeout) {
        this.timeoutNanos = timeout.toNanos();
        this.factory = factory;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("guard-redis-");
        threads.setDaemon(true);
        pool = new ThreadPoolExecutor(
                THREADS,
                THREADS,
                1,
                TimeUnit.MINUTES,
                new ArrayBlockingQueue<>(QUEUED_BATCHES),
                threads,
                (task, full) -> {
                    throw new OverloadException("too many batches wait for a thread");
                });
        pool.allowCoreThreadTimeOut(true);
    }

    @Override
    public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        byte[][] keysAndArgs = Arrays.copyOf(keys, keys.length + args.length);
        System.arraycopy(args, 0, keysAndArgs, keys.length, args.length);
        long queuedAt = System.nanoTime();
        return CompletableFuture.supplyAsync(
                        () -> callInTime(queuedAt, () -> call(script, withSource, keys.length, keysAndArgs)), pool)
                .exceptionallyCompose(failure ->
                        isTimeout(failure) ? new CompletableFuture<>() : CompletableFuture.failedFuture(failure));
    }

    /**
     * Drops a batch that has waited too long to get its answer in time. Otherwise, in a long queue, the threads would spend
     * all their time on batches whose callers leave a moment later, and nobody would be served.
     */
    private List<Object> callInTime(long queuedAt, Supplier<List<Object>> call) {
        long start = System.nanoTime();
        if (start - queuedAt > timeoutNanos - Math.min(2 * lastCallNanos, timeoutNanos / 2)) {
            throw new OverloadException("the batch waited too long for a thread");
        }
        List<Object> reply = call.get();
        lastCallNanos = System.nanoTime() - start;
        return reply;
    }

    /**
     * If the client's own timeout is shorter than Guard's, a stalled Redis may still run the command after it. So such
     * a failure is not passed on, and the callers wait for their deadline, after which the command cannot run.
     */
    private static boolean isTimeout(Throwable failure) {
        return Causes.of(failure)
                .anyMatch(cause -> cause instanceof SocketTimeoutException || cause instanceof QueryTimeoutException);
    }

    private List<Object> call(Script script, boolean withSource, int keyCount, byte[][] keysAndArgs) {
        try (RedisConnection connection = factory.getConnection()) {
            RedisScriptingCommands commands = connection.scriptingCommands();
            List<Object> reply = withSource
                    ? commands.eval(script.source().getBytes(UTF_8), ReturnType.MULTI, keyCount, keysAndArgs)
                    : commands.evalSha(script.sha(), ReturnType.MULTI, keyCount, keysAndArgs);
            return Objects.requireNonNull(reply);
        }
    }

    /** Reconnecting is the client's own business. This only drops what an outage left waiting. */
    @Override
    public void connect() {
        pool.getQueue().clear();
        try (RedisConnection connection = factory.getConnection()) {
            cluster = connection instanceof RedisClusterConnection;
        }
    }

    @Override
    public boolean isCluster() {
        return cluster;
    }

    @Override
    public int slotOf(String key) {
        return cluster ? ClusterSlotHashUtil.calculateSlot(key.getBytes(UTF_8)) : 0;
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }
}
