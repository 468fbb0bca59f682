package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.internal.support.Futures;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.internal.Block.Draw;
import dev.guard.ratelimit.internal.RedisBuckets.Drawn;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Buckets in Redis, where a limit with {@code prefetch} is paid from a {@link Block} in this node's memory.
 *
 * <p>A block's tokens leave the bucket before they are spent. If the bucket refilled meanwhile, a full bucket and the
 * block could be spent in one moment, which is more than the capacity. So Redis notes each block, and the bucket does
 * not refill into its room until the node returns the block, or long after the node has stopped using it. The bucket and
 * all blocks together thus never hold more than a bucket with no prefetch would.
 *
 * <p>The caller who finds a block used up returns it and draws the next, in the call that takes its own cost. Callers who
 * come meanwhile do not wait for that: each takes its own cost from Redis. Only Redis refuses.
 */
final class PrefetchingBuckets implements BucketStore {
    private static final int MAX_BLOCKS = 10_000;

    private final RedisBuckets redis;
    private final Clock clock;
    private final Cache<Object, Block> blocks;

    PrefetchingBuckets(RedisBuckets redis, Clock clock) {
        this(
                redis,
                clock,
                Caffeine.newBuilder()
                        .maximumSize(MAX_BLOCKS)
                        .executor(Runnable::run)
                        .build());
    }

    private PrefetchingBuckets(RedisBuckets redis, Clock clock, Cache<Object, Block> blocks) {
        this.redis = redis;
        this.clock = clock;
        this.blocks = blocks;
    }

    /** The same blocks, with another way to the same Redis. */
    PrefetchingBuckets over(RedisBuckets other) {
        return new PrefetchingBuckets(other, clock, blocks);
    }

    @Override
    public @Nullable List<BucketResult> takeAtOnce(List<Charge> charges) {
        Charge first = charges.get(0);
        BucketResult paid =
                charges.size() == 1 && prefetches(first) ? blockOf(first).take(first, this) : null;
        return paid == null ? null : List.of(paid);
    }

    @Override
    public CompletableFuture<List<BucketResult>> take(List<Charge> charges, boolean spend) {
        if (!anyPrefetches(charges)) {
            return redis.take(charges, spend);
        }
        List<BucketResult> paid = new ArrayList<>(charges.size());
        List<Charge> unpaid = new ArrayList<>(0);
        for (Charge charge : charges) {
            BucketResult result = spend && prefetches(charge) ? blockOf(charge).take(charge, this) : null;
            if (result == null) {
                unpaid.add(charge);
            } else {
                paid.add(result);
            }
        }
        if (unpaid.isEmpty()) {
            return CompletableFuture.completedFuture(paid);
        }
        return Futures.start(() -> takeAndDraw(unpaid, spend))
                .whenComplete((results, failure) -> {
                    if (failure != null) {
                        paid.forEach(BucketResult::putBackInBlock);
                    }
                })
                .thenCompose(results -> (results.stream().anyMatch(BucketResult::refuses)
                                ? undo(paid)
                                : CompletableFuture.completedFuture(true))
                        .thenApply(done -> {
                            results.addAll(paid);
                            results.sort(Charges.inOrderOf(charges));
                            return results;
                        }));
    }

    private static boolean anyPrefetches(List<Charge> charges) {
        for (int i = 0; i < charges.size(); i++) {
            if (prefetches(charges.get(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean prefetches(Charge charge) {
        return charge.limit().prefetch() && RefillRate.of(charge.limit()).maxBlock > 0;
    }

    private Block blockOf(Charge charge) {
        Object id = RecentRefusals.idOf(charge.key());
        Block known = blocks.getIfPresent(id);
        return known != null ? known : blocks.get(id, absent -> Block.empty(clock, charge.limit()));
    }

    private CompletableFuture<List<BucketResult>> takeAndDraw(List<Charge> charges, boolean spend) {
        Map<Charge, Draw> draws = new HashMap<>();
        Map<Charge, Block> next = new HashMap<>();
        for (Charge charge : charges) {
            if (prefetches(charge)) {
                Draw draw = blockOf(charge).close(charge, spend);
                draws.put(charge, Objects.requireNonNullElse(draw, Draw.NONE));
                if (draw != null) {
                    next.put(charge, Block.empty(clock, charge.limit()));
                }
            }
        }
        return Futures.start(() -> redis.takeAndDraw(charges, spend, draws))
                .thenApply(all -> {
                    List<BucketResult> results = new ArrayList<>();
                    for (Drawn drawn : all) {
                        BucketResult result = drawn.result();
                        results.add(result);
                        next.computeIfPresent(
                                result.charge(),
                                (charge, empty) -> new Block(
                                        clock,
                                        charge.limit(),
                                        Objects.requireNonNull(draws.get(charge)),
                                        drawn.blockSize(),
                                        result.state()));
                    }
                    return results;
                })
                .whenComplete((results, failure) ->
                        next.forEach((charge, block) -> blocks.put(RecentRefusals.idOf(charge.key()), block)));
    }

    /** A refused call spends nothing. */
    private CompletableFuture<Boolean> undo(List<BucketResult> paid) {
        List<Refund> tooLate = new ArrayList<>(0);
        for (BucketResult result : paid) {
            if (!result.putBackInBlock()) {
                tooLate.add(result.refund(Refund.Kind.UNDO));
            }
        }
        paid.replaceAll(BucketResult::givenBack);
        return tooLate.isEmpty() ? CompletableFuture.completedFuture(true) : redis.tryToGiveBack(tooLate);
    }

    @Override
    public CompletableFuture<?> giveBack(List<Refund> refunds) {
        return redis.giveBack(refunds);
    }

    /** The room of each block stays held, because its node may still spend it. */
    @Override
    public CompletableFuture<?> reset(String key) {
        return redis.reset(key);
    }

    @Override
    public Object groupOf(String key) {
        return redis.groupOf(key);
    }

    void clear() {
        blocks.invalidateAll();
    }
}
