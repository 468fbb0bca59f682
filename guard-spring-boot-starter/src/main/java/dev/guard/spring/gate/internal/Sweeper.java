package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Runs the gates' sweeps on threads of their own, while the application runs. There is no thread until there are gates. */
final class Sweeper implements SmartLifecycle, AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Sweeper.class);
    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
    private static final Duration MAX_WAIT_AT_STOP = Duration.ofSeconds(5);

    private final ScheduledThreadPoolExecutor threads;
    private final ReadWriteLock work = new ReentrantReadWriteLock();
    private volatile boolean running;

    Sweeper() {
        CustomizableThreadFactory factory = new CustomizableThreadFactory("guard-sweeper-");
        factory.setDaemon(true);
        threads = new ScheduledThreadPoolExecutor(0, factory, new ThreadPoolExecutor.DiscardPolicy());
    }

    /** {@code sweep} returns the time until its next run. It has a thread to itself, so that no other sweep delays it. */
    void repeat(Supplier<Duration> sweep) {
        addThreads(1);
        runAfter(FIRST_DELAY, sweep, false);
    }

    /** An executor with this many threads. It makes its caller wait until one is free, so that no queue builds up. */
    Executor workers(int count) {
        addThreads(count);
        Semaphore free = new Semaphore(count);
        return task -> {
            try {
                free.acquire();
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
                return;
            }
            threads.execute(() -> {
                work.readLock().lock();
                try {
                    if (running) {
                        task.run();
                    }
                } catch (RuntimeException e) {
                    log.error("A sweep of the gates' ledger failed, and will be tried again", e);
                } finally {
                    work.readLock().unlock();
                    free.release();
                }
            });
        };
    }

    private synchronized void addThreads(int count) {
        threads.setCorePoolSize(threads.getCorePoolSize() + count);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // run() logs what fails
    private void runAfter(Duration time, Supplier<Duration> sweep, boolean failedBefore) {
        threads.schedule(() -> run(sweep, failedBefore), time.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void run(Supplier<Duration> sweep, boolean failedBefore) {
        Duration next = FIRST_DELAY;
        boolean failed = false;
        try {
            if (running) {
                next = sweep.get();
            }
        } catch (GuardException down) {
            log.debug("A sweep found the database unavailable", down);
        } catch (RuntimeException e) {
            if (running && !failedBefore) {
                log.error("A sweep of the gates' ledger failed, and will be tried again", e);
            }
            failed = true;
        } finally {
            runAfter(next, sweep, failed);
        }
    }

    @Override
    public void start() {
        running = true;
    }

    /** Spring calls this before it closes the connection pool, so a handler that is running gets some time to finish. */
    @Override
    public void stop() {
        running = false;
        try {
            if (work.writeLock().tryLock(MAX_WAIT_AT_STOP.toMillis(), TimeUnit.MILLISECONDS)) {
                work.writeLock().unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
