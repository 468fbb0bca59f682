package dev.guard.internal.support;

import dev.guard.GuardException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Threads for the application's own code, which may block. They end when idle, so there is nothing to close. */
public final class Workers {
    private static final int THREADS = 64;
    private static final int MAX_PENDING = 10_000;
    private static final int MAX_WAIT_SECONDS = 10;

    private final AtomicInteger pending = new AtomicInteger();
    private final ThreadPoolExecutor pool;

    public Workers(String name) {
        AtomicInteger count = new AtomicInteger();
        // This queue has no lock on which an event loop could be parked. It has no bound either, so submit() counts.
        pool = new ThreadPoolExecutor(THREADS, THREADS, 10, TimeUnit.SECONDS, new LinkedTransferQueue<>(), task -> {
            Thread thread = new Thread(null, task, name + "-" + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        });
        pool.allowCoreThreadTimeOut(true);
    }

    /** The future fails with {@code store_unavailable} if too much work is waiting. */
    public <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<T> work) {
        if (pending.incrementAndGet() > MAX_PENDING) {
            pending.decrementAndGet();
            return CompletableFuture.failedFuture(
                    GuardException.unavailable(new OverloadException("too many calls wait for a thread")));
        }
        try {
            return execute(work);
        } catch (Error noThreadOrMemory) {
            pending.decrementAndGet();
            throw noThreadOrMemory;
        }
    }

    private <T extends @Nullable Object> CompletableFuture<T> execute(Supplier<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        pool.execute(() -> {
            try {
                if (!result.isDone()) {
                    result.complete(work.get());
                }
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            } finally {
                pending.decrementAndGet();
            }
        });
        return result;
    }

    /** As {@link #submit}, and fails likewise after ten seconds. Work that has not begun by then never does. */
    public <T extends @Nullable Object> CompletableFuture<T> call(Supplier<T> work) {
        return Futures.detached(() -> submit(work)
                .orTimeout(MAX_WAIT_SECONDS, TimeUnit.SECONDS)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        failure instanceof TimeoutException ? GuardException.unavailable(failure) : failure)));
    }
}
