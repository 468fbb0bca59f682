package dev.guard.session.internal;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a job that does not block, one run at a time. All who ask for it during a run share the next one. */
final class SharedRuns {
    private final Supplier<CompletableFuture<Void>> job;
    private boolean running;
    private @Nullable CompletableFuture<Void> next;

    SharedRuns(Supplier<CompletableFuture<Void>> job) {
        this.job = job;
    }

    /** Ends as the first run does that begins after this call. */
    CompletableFuture<Void> run() {
        CompletableFuture<Void> asked;
        synchronized (this) {
            asked = next == null ? new CompletableFuture<>() : next;
            next = running ? asked : null;
            if (running) {
                return asked;
            }
            running = true;
        }
        start(asked);
        return asked;
    }

    private void start(CompletableFuture<Void> asked) {
        // As a stage, the job cannot throw past this point and leave it running for ever, not even an OutOfMemoryError.
        var unused = CompletableFuture.completedFuture(job)
                .thenCompose(Supplier::get)
                .whenComplete((done, failure) -> {
                    CompletableFuture<Void> waiting;
                    synchronized (this) {
                        waiting = next;
                        next = null;
                        running = waiting != null;
                    }
                    if (waiting != null) {
                        start(waiting);
                    }
                    if (failure == null) {
                        asked.complete(null);
                    } else {
                        asked.completeExceptionally(failure);
                    }
                });
    }
}
