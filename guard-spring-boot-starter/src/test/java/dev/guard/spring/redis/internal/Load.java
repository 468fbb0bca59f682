package dev.guard.spring.redis.internal;

import dev.guard.testing.Race;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Threads that repeat an action until closed. Refusals are expected; closing throws any other failure. */
final class Load implements AutoCloseable {
    private final LongAccumulator slowest = new LongAccumulator(Math::max, 0);
    private final List<Thread> threads = new ArrayList<>();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();
    private volatile boolean stopped;

    Load(int count, IntConsumer action) {
        for (int i = 0; i < count; i++) {
            int index = i;
            Thread thread = new Thread(() -> repeat(() -> action.accept(index)));
            thread.setUncaughtExceptionHandler((failed, cause) -> failure.completeExceptionally(cause));
            threads.add(thread);
            thread.start();
        }
    }

    private void repeat(Runnable action) {
        while (!stopped) {
            long start = System.nanoTime();
            Race.outcome(action);
            slowest.accumulate(System.nanoTime() - start);
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
    }

    Duration slowest() {
        return Duration.ofNanos(slowest.get());
    }

    @Override
    public void close() {
        stopped = true;
        for (Thread thread : threads) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
        failure.getNow(null);
    }
}
