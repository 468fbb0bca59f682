package dev.guard.spring.internal.reactive;

import dev.guard.GuardException;
import dev.guard.internal.support.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * Waits for one of Guard's futures without blocking. Such a future completes on the thread that reads all of Redis's
 * answers. If the request went on there, one slow handler would delay every call to Redis. So it goes back to its own event
 * loop, or to a worker if it was on a thread that may block.
 */
public final class Waits {

    private Waits() {}

    /** Starts the work anew for each subscriber. A subscriber that cancels does not stop it. */
    public static <T extends @Nullable Object> Mono<T> of(Supplier<CompletableFuture<T>> work) {
        return Mono.create(sink -> {
            CompletableFuture<T> future = work.get();
            Executor home = future.isDone() ? Runnable::run : homeOf(sink.contextView());
            AtomicBoolean cancelled = new AtomicBoolean();
            sink.onCancel(() -> cancelled.set(true));
            var unused = future.whenComplete((value, failure) -> {
                try {
                    home.execute(() -> {
                        if (failure == null) {
                            sink.success(value);
                        } else if (!cancelled.get()) {
                            sink.error(Futures.causeOf(failure));
                        }
                    });
                } catch (RejectedExecutionException fullOrStopped) {
                    sink.error(GuardException.unavailable(fullOrStopped));
                }
            });
        });
    }

    private static Executor homeOf(ContextView context) {
        if (!Schedulers.isInNonBlockingThread()) {
            return Schedulers.boundedElastic()::schedule;
        }
        Executor loop = ExchangeView.in(context) instanceof ExchangeView view ? view.eventLoop() : null;
        return loop != null ? loop : Schedulers.parallel()::schedule;
    }
}
