package dev.guard.internal.support;

import dev.guard.GuardException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chains the steps of an operation that does not block. */
public final class Futures {

    private Futures() {}

    /** Starts some work. If starting throws, the future fails instead. */
    public static <T extends @Nullable Object> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(new Wrapper(failure));
        }
    }

    /**
     * As {@link #start}, for a future that the application gets. That future is a copy. A stage that is cancelled never
     * runs, so otherwise a caller who left could skip a step that must follow, such as publishing an event.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // the copy has the outcome
    public static <T extends @Nullable Object> CompletableFuture<T> detached(Supplier<CompletableFuture<T>> work) {
        CompletableFuture<T> started = start(work);
        if (started.isDone() && !started.isCompletedExceptionally()) {
            return started;
        }
        CompletableFuture<T> copy = new CompletableFuture<>();
        started.whenComplete((value, failure) -> {
            if (failure == null) {
                copy.complete(value);
            } else {
                copy.completeExceptionally(failure);
            }
        });
        return copy;
    }

    /** As {@code thenApply}, for a step that may throw a refusal. */
    public static <T extends @Nullable Object, R extends @Nullable Object> CompletableFuture<R> map(
            CompletableFuture<T> future, Function<T, R> step) {
        return future.thenApply(value -> {
            try {
                return step.apply(value);
            } catch (GuardException refusal) {
                throw new Wrapper(refusal);
            }
        });
    }

    /** Goes on in another way if the future fails with a refusal. Any other failure passes. */
    public static <T extends @Nullable Object> CompletableFuture<T> onRefusal(
            CompletableFuture<T> future, Function<GuardException, T> instead) {
        return future.exceptionally(failure -> {
            try {
                if (causeOf(failure) instanceof GuardException refusal) {
                    return instead.apply(refusal);
                }
            } catch (GuardException refusal) {
                throw new Wrapper(refusal);
            }
            throw failure instanceof CompletionException wrapped ? wrapped : new Wrapper(failure);
        });
    }

    /** What a stage really failed with. */
    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** The JDK's own wrapper records a stack trace, which costs more than the rest of a refusal. */
    @SuppressWarnings("serial")
    private static final class Wrapper extends CompletionException {
        Wrapper(Throwable cause) {
            super(null, cause);
        }

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }
}
