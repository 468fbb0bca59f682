package dev.guard.session.internal;

import dev.guard.internal.support.Scheduler;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Threads for writing to clients. A client that has stopped reading holds its thread until the server's timeout, so the
 * threads double whenever work waits and hardly any gets done. They end when idle.
 *
 * <p>The caller bounds the queue, by having at most one task at a time for each connection.
 */
public final class ElasticWorkers implements Executor {
    private static final int USUAL_THREADS = 8;
    private static final int MAX_THREADS = 2048;
    private static final Duration PATIENCE = Duration.ofMillis(40);

    private final ThreadPoolExecutor pool;
    private final Scheduler supervisor;
    private final AtomicInteger doneLately = new AtomicInteger();

    public ElasticWorkers(String name) {
        AtomicInteger count = new AtomicInteger();
        pool = new ThreadPoolExecutor(
                USUAL_THREADS, USUAL_THREADS, 10, TimeUnit.SECONDS, new LinkedTransferQueue<>(), task -> {
                    Thread thread = new Thread(null, task, name + "-" + count.incrementAndGet(), 0, false);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.setMaximumPoolSize(MAX_THREADS); // So that resize() may raise the core size.
        pool.allowCoreThreadTimeOut(true);
        supervisor = new Scheduler(name + "-supervisor", PATIENCE, this::resize);
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(() -> {
            try {
                task.run();
            } finally {
                doneLately.incrementAndGet();
            }
        });
        supervisor.runWithin(PATIENCE);
    }

    private @Nullable Duration resize() {
        int done = doneLately.getAndSet(0);
        if (pool.getQueue().isEmpty()) {
            pool.setCorePoolSize(USUAL_THREADS);
            return null;
        }
        int threads = Math.max(USUAL_THREADS, pool.getPoolSize());
        if (done < threads) {
            pool.setCorePoolSize(Math.min(MAX_THREADS, 2 * threads));
        }
        return PATIENCE;
    }
}
