package dev.guard.ratelimit;

import dev.guard.internal.support.Workers;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Calls an application's own {@link TokenBuckets}, which may block, on other threads. */
final class OffloadedTokenBuckets implements AsyncTokenBuckets {
    private final Workers workers = new Workers("guard-buckets");
    private final TokenBuckets buckets;

    OffloadedTokenBuckets(TokenBuckets buckets) {
        this.buckets = buckets;
    }

    @Override
    public CompletableFuture<Decision> tryAcquire(String key, Limit limit) {
        return workers.call(() -> buckets.tryAcquire(key, limit));
    }

    @Override
    public CompletableFuture<Decision> tryAcquire(List<Charge> charges) {
        return workers.call(() -> buckets.tryAcquire(charges));
    }

    @Override
    public CompletableFuture<Decision> peek(String key, Limit limit) {
        return workers.call(() -> buckets.peek(key, limit));
    }

    @Override
    public CompletableFuture<Void> refund(Decision decision) {
        return workers.run(() -> buckets.refund(decision));
    }

    @Override
    public CompletableFuture<Void> succeeded(Decision decision) {
        return workers.run(() -> buckets.succeeded(decision));
    }

    @Override
    public CompletableFuture<Void> refund(Charge charge) {
        return workers.run(() -> buckets.refund(charge));
    }

    @Override
    public CompletableFuture<Void> reset(String key) {
        return workers.run(() -> buckets.reset(key));
    }
}
