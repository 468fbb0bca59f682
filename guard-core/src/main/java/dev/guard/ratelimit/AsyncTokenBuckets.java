package dev.guard.ratelimit;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * {@link TokenBuckets} for callers that must not block. Each method returns at once, and its future fails with what the
 * blocking method would throw. Cancelling a future does not stop its call.
 *
 * <p>A future may complete on the thread that reads all of Redis's answers, so a stage that depends on it must not block.
 * This interface is for calling, and may gain methods.
 *
 * @since 0.2.0
 */
public interface AsyncTokenBuckets {

    /** See {@link TokenBuckets#tryAcquire(String, Limit)}. */
    CompletableFuture<Decision> tryAcquire(String key, Limit limit);

    /** See {@link TokenBuckets#tryAcquire(List)}. */
    CompletableFuture<Decision> tryAcquire(List<Charge> charges);

    /** See {@link TokenBuckets#peek(String, Limit)}. */
    CompletableFuture<Decision> peek(String key, Limit limit);

    /** See {@link TokenBuckets#refund(Decision)}. */
    CompletableFuture<Void> refund(Decision decision);

    /** See {@link TokenBuckets#succeeded(Decision)}. */
    CompletableFuture<Void> succeeded(Decision decision);

    /**
     * See {@link TokenBuckets#failed(Decision, Throwable)}.
     *
     * @since 0.3.0
     */
    CompletableFuture<Void> failed(Decision decision, @Nullable Throwable error);

    /** See {@link TokenBuckets#refund(Charge)}. */
    CompletableFuture<Void> refund(Charge charge);

    /** See {@link TokenBuckets#reset(String)}. */
    CompletableFuture<Void> reset(String key);
}
