package dev.guard.ratelimit.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.guard.Refusal;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.ratelimit.Quota;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The steps of each operation. A charge first looks for a recent refusal of the same bucket, and then asks the store. If
 * the store is down, each limit's outage policy decides.
 */
final class BucketOperations implements AsyncTokenBuckets {
    private final BucketStore store;
    private final MemoryBuckets local;
    private final RecentRefusals refusals;
    private final OutagePolicy outagePolicy;
    private final Observer observer;

    BucketOperations(
            BucketStore store,
            MemoryBuckets local,
            RecentRefusals refusals,
            @Nullable OnStoreFailure policy,
            Observer observer) {
        this.store = store;
        this.local = local;
        this.refusals = refusals;
        this.outagePolicy = new OutagePolicy(policy, local, observer);
        this.observer = observer;
    }

    @Override
    public CompletableFuture<Decision> tryAcquire(String key, Limit limit) {
        return Futures.detached(() -> {
            Decision decision = decideAtOnce(key, limit);
            return decision != null ? completedFuture(decision) : ask(List.of(Charge.of(key, limit)));
        });
    }

    @Override
    public CompletableFuture<Decision> tryAcquire(List<Charge> charges) {
        return Futures.detached(() -> {
            List<Charge> distinct = Charges.merged(charges);
            Decision decision = decideAtOnce(distinct);
            return decision != null ? completedFuture(decision) : ask(distinct);
        });
    }

    /** Null unless this node's memory can decide. Such a decision is so cheap that a future would add much to its cost. */
    @Nullable
    Decision decideAtOnce(String key, Limit limit) {
        Decision known = refusals.find(key, limit, 1);
        if (known != null) {
            observer.decided(Limiter.FEATURE, limit.name(), Refusal.RATE_LIMITED.code());
            return known;
        }
        List<BucketResult> results = store.takeAtOnce(List.of(Charge.of(key, limit)));
        return results == null ? null : reported(results);
    }

    @Nullable
    Decision decideAtOnce(List<Charge> distinct) {
        List<Quota> knownShort = new ArrayList<>(0);
        for (Charge charge : distinct) {
            Decision known = refusals.find(charge.key(), charge.limit(), charge.cost());
            if (known != null) {
                knownShort.addAll(known.quotas());
            }
        }
        List<? extends Quota> quotas = knownShort.isEmpty() ? store.takeAtOnce(distinct) : knownShort;
        return quotas == null ? null : reported(quotas);
    }

    /** Decides what {@link #decideAtOnce} could not. */
    CompletableFuture<Decision> ask(List<Charge> distinct) {
        Collection<List<Charge>> groups = Charges.grouped(distinct, store);
        return (groups.size() == 1 ? take(distinct, true) : takeInTurn(distinct, groups)).thenApply(this::reported);
    }

    @Override
    public CompletableFuture<Decision> peek(String key, Limit limit) {
        return Futures.detached(
                () -> take(List.of(Charge.of(key, limit)), false).thenApply(Decision::of));
    }

    /**
     * Buckets on different shards cannot be charged atomically. So this charges them one group at a time, and gives the
     * tokens back if a later group refuses. After a refusal it only reads the rest, to learn the longest wait.
     */
    private CompletableFuture<List<BucketResult>> takeInTurn(List<Charge> charges, Collection<List<Charge>> groups) {
        List<BucketResult> results = new ArrayList<>();
        CompletableFuture<Boolean> admitted = completedFuture(true);
        for (List<Charge> group : groups) {
            admitted = admitted.thenCompose(soFar -> take(group, soFar)).thenApply(taken -> {
                results.addAll(taken);
                return results.stream().noneMatch(BucketResult::refuses);
            });
        }
        return admitted.exceptionallyCompose(
                        failure -> giveBack(results).thenCompose(done -> CompletableFuture.failedFuture(failure)))
                .thenCompose(all -> all
                        ? completedFuture(results)
                        : giveBack(results)
                                .thenApply(done -> results.stream()
                                        .map(BucketResult::givenBack)
                                        .toList()))
                .thenApply(
                        all -> all.stream().sorted(Charges.inOrderOf(charges)).toList());
    }

    private CompletableFuture<List<BucketResult>> take(List<Charge> group, boolean spend) {
        if (store == local) {
            return local.take(group, spend);
        }
        RecentRefusals.RequestTime requestTime = refusals.requestTime();
        return Futures.onRefusal(
                Futures.start(() -> store.take(group, spend)).thenApply(results -> noted(results, spend, requestTime)),
                outage -> outagePolicy.take(group, spend, outage));
    }

    private List<BucketResult> noted(
            List<BucketResult> results, boolean spend, RecentRefusals.RequestTime requestTime) {
        for (BucketResult result : results) {
            if (result.refuses()) {
                refusals.remember(result, requestTime);
            } else if (!spend) {
                // The peek found tokens, so this node must stop refusing the bucket from memory.
                refusals.forget(result.charge().key());
            }
        }
        return results;
    }

    private Decision reported(List<? extends Quota> quotas) {
        Decision decision = Decision.of(quotas);
        for (Quota quota : decision.quotas()) {
            Limit limit = quota.charge().limit();
            if (quota.exceeded()) {
                observer.decided(
                        Limiter.FEATURE, limit.name(), limit.shadow() ? "shadow_limited" : Refusal.RATE_LIMITED.code());
            } else if (decision.allowed()) {
                observer.decided(Limiter.FEATURE, limit.name(), "allowed");
            }
        }
        return decision;
    }

    @Override
    public CompletableFuture<Void> refund(Decision decision) {
        return Futures.detached(() -> giveBack(decision.quotas()));
    }

    @Override
    public CompletableFuture<Void> succeeded(Decision decision) {
        return Futures.detached(() -> giveBack(
                whose(Limit::failuresOnly, decision),
                limit -> limit.resetOnSuccess() ? Refund.Kind.FILL : Refund.Kind.UNDO));
    }

    @Override
    public CompletableFuture<Void> failed(Decision decision, @Nullable Throwable error) {
        return Futures.detached(
                () -> giveBack(whose(limit -> limit.successesOnly() || limit.ignores(error), decision)));
    }

    private static List<Quota> whose(Predicate<Limit> limit, Decision decision) {
        return decision.quotas().stream()
                .filter(quota -> limit.test(quota.charge().limit()))
                .toList();
    }

    private CompletableFuture<Void> giveBack(List<? extends Quota> quotas) {
        return giveBack(quotas, limit -> Refund.Kind.UNDO);
    }

    /**
     * Tokens go back where they came from: one taken locally in an outage was never taken in Redis. So a call that an outage
     * let past a lock in Redis does not lift that lock.
     */
    private CompletableFuture<Void> giveBack(List<? extends Quota> quotas, Function<Limit, Refund.Kind> kindFor) {
        List<Refund> shared = new ArrayList<>();
        for (Quota quota : quotas) {
            if (quota instanceof BucketResult result && result.takenFrom() != null) {
                Refund.Kind kind = kindFor.apply(result.charge().limit());
                if (result.takenFrom() == local) {
                    local.giveBackNow(List.of(result.refund(kind)));
                } else if (result.putBackInBlock()) {
                    refusals.forget(result.charge().key());
                } else {
                    shared.add(result.refund(kind));
                }
            }
        }
        return CompletableFuture.allOf(
                Charges.groupedBy(
                                shared, refund -> store.groupOf(refund.charge().key()))
                        .stream()
                        .map(group -> store.tryToGiveBack(group)
                                .thenRun(() -> group.forEach(refund ->
                                        refusals.forget(refund.charge().key()))))
                        .toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public CompletableFuture<Void> refund(Charge charge) {
        return Futures.detached(() -> {
            if (store != local) {
                local.giveBackNow(List.of(Refund.of(charge)));
            }
            return store.giveBack(List.of(Refund.of(charge))).thenRun(() -> refusals.forget(charge.key()));
        });
    }

    @Override
    public CompletableFuture<Void> reset(String key) {
        return Futures.detached(() -> {
            if (store != local) {
                local.resetNow(key);
            }
            return store.reset(key).thenRun(() -> refusals.forget(key));
        });
    }
}
