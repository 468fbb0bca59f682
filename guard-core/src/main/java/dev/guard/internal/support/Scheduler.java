package dev.guard.internal.support;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one job again and again. Each job has a thread to itself, so a job that blocks delays no other. The thread exists
 * only while a run is planned.
 *
 * <p>A job that throws runs again, even after an {@link OutOfMemoryError}. The JDK's scheduled executor cannot promise that:
 * it needs memory to wait and to plan a run, and loses its thread or its task when there is none. This class needs none for
 * either.
 */
public final class Scheduler implements AutoCloseable {
    /** Work that says when it is next due. Its runs never overlap. */
    @FunctionalInterface
    public interface Job {
        /** Returns the time until the next run, or null if there is nothing to do until the next {@link #runWithin}. */
        @Nullable
        Duration run() throws InterruptedException;
    }

    private static final Logger log = LoggerFactory.getLogger(Scheduler.class);
    private static final long NEVER = Long.MAX_VALUE;

    private final String name;
    private final long retryNanos;
    private final Job job;
    private final long origin = System.nanoTime();

    // These three are written under this object's lock.
    private volatile long due = NEVER;
    private volatile @Nullable Thread thread;
    private volatile boolean closed;

    /**
     * Nothing runs before the first {@link #runWithin}.
     *
     * @param name the thread's
     * @param retry the time from a run that throws until the next
     */
    public Scheduler(String name, Duration retry, Job job) {
        this.name = name;
        this.retryNanos = retry.toNanos();
        this.job = job;
    }

    /** Runs a task once, on the JVM's shared timer thread. The task must not block. */
    public static void after(Duration time, Runnable task) {
        CompletableFuture.delayedExecutor(time.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                .execute(task);
    }

    /** Plans a run after this time, unless an earlier one is planned. That usual case takes no lock. */
    public void runWithin(Duration time) {
        long at = now() + time.toNanos();
        if (at < due || thread == null) {
            plan(at);
        }
    }

    private synchronized void plan(long at) {
        due = Math.min(due, at);
        if (thread != null) {
            LockSupport.unpark(thread);
        } else if (!closed) {
            Thread fresh = new Thread(null, this::work, name, 0, false);
            fresh.setDaemon(true);
            fresh.start();
            thread = fresh;
        }
    }

    private void work() {
        boolean failedBefore = false;
        while (awaitTurn()) {
            try {
                Duration next = job.run();
                if (next != null) {
                    runWithin(next);
                }
                failedBefore = false;
            } catch (Throwable failure) {
                plan(now() + retryNanos);
                if (!failedBefore && !closed) {
                    report(failure);
                }
                failedBefore = true;
            }
        }
    }

    /** False if the thread is to end. */
    private boolean awaitTurn() {
        while (true) {
            Thread.interrupted(); // A job may have set the flag, which would prevent all sleep.
            long wait;
            synchronized (this) {
                if (closed || due == NEVER) {
                    thread = null;
                    return false;
                }
                wait = due - now();
                if (wait <= 0) {
                    due = NEVER;
                    return true;
                }
            }
            LockSupport.parkNanos(this, wait);
        }
    }

    private void report(Throwable failure) {
        try {
            log.error("The work of {} failed, and will be tried again", name, failure);
        } catch (Throwable ignored) {
            // Logging needs memory too.
        }
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    /** Interrupts a run that is under way, without waiting for it. There is no run after that. */
    @Override
    public synchronized void close() {
        closed = true;
        Thread current = thread;
        if (current != null) {
            current.interrupt();
        }
    }
}
