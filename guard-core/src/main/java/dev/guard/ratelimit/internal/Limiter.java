package dev.guard.ratelimit.internal;

import static dev.guard.internal.redis.ScriptRunner.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.redis.WaitingRunner;
import dev.guard.internal.support.RandomText;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.ratelimit.TokenBuckets;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One node's {@link TokenBuckets}: a view of {@link BucketOperations} in which every step runs on the caller's thread. */
public class Limiter implements TokenBuckets {
    private static final long DEFAULT_LOCAL_BUCKETS = 100_000;

    static final String FEATURE = "ratelimit";

    private final BucketOperations blocking;
    private final BucketOperations async;

    public Limiter(Backend backend) {
        this(backend, null, DEFAULT_LOCAL_BUCKETS, ZoneId.systemDefault());
    }

    public Limiter(Backend backend, @Nullable OnStoreFailure policy, long maxLocalBuckets, ZoneId zone) {
        this(backend, policy, maxLocalBuckets, zone, "");
    }

    /**
     * @param policy for the limits that have none; null leaves it to {@link OutagePolicy}
     * @param zone whose calendar the quotas go by
     * @param realm whose accounts the limits on failures guard; empty for the default realm
     */
    public Limiter(Backend backend, @Nullable OnStoreFailure policy, long maxLocalBuckets, ZoneId zone, String realm) {
        MemoryBuckets local = new MemoryBuckets(backend.clock(), maxLocalBuckets, zone);
        RecentRefusals refusals = new RecentRefusals(backend.clock());
        backend.onClear(local::clear);
        backend.onClear(refusals::clear);
        BucketStore store = local;
        BucketStore waitingStore = local;
        ScriptRunner redis = backend.redis().orElse(null);
        if (redis != null) {
            PrefetchingBuckets shared =
                    new PrefetchingBuckets(new RedisBuckets(redis, backend, zone, realm), backend.clock());
            backend.onClear(shared::clear);
            store = shared;
            waitingStore = shared.over(new RedisBuckets(new WaitingRunner(redis), backend, zone, realm));
        }
        this.blocking = new BucketOperations(waitingStore, local, refusals, policy, backend.observer());
        this.async = new BucketOperations(store, local, refusals, policy, backend.observer());
    }

    /** Tells the backend if this limit keeps something that Redis must not evict. A plain bucket is merely full again. */
    public static void mustKeep(Limit limit, Backend backend) {
        if (limit.lockFor().isPresent()) {
            backend.mustKeep("locks");
        }
        if (limit.resetsEach().isPresent()) {
            backend.mustKeep("quotas");
        }
    }

    /** The same buckets, for callers that must not block. */
    public AsyncTokenBuckets async() {
        RandomText.seed();
        return async;
    }

    @Override
    public Decision tryAcquire(String key, Limit limit) {
        Decision decision = blocking.decideAtOnce(key, limit);
        return decision != null ? decision : await(blocking.ask(List.of(Charge.of(key, limit))));
    }

    @Override
    public Decision tryAcquire(List<Charge> charges) {
        List<Charge> distinct = Charges.merged(charges);
        Decision decision = blocking.decideAtOnce(distinct);
        return decision != null ? decision : await(blocking.ask(distinct));
    }

    @Override
    public Decision peek(String key, Limit limit) {
        return await(blocking.peek(key, limit));
    }

    @Override
    public void refund(Decision decision) {
        await(blocking.refund(decision));
    }

    @Override
    public void succeeded(Decision decision) {
        await(blocking.succeeded(decision));
    }

    @Override
    public void failed(Decision decision, @Nullable Throwable error) {
        await(blocking.failed(decision, error));
    }

    @Override
    public void refund(Charge charge) {
        await(blocking.refund(charge));
    }

    @Override
    public void reset(String key) {
        await(blocking.reset(key));
    }
}
