package dev.guard.ratelimit.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.internal.Block.Draw;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Buckets in Redis. {@code buckets.lua} and {@code blocks.lua} describe the arguments and the reply. */
final class RedisBuckets implements BucketStore {
    private static final Script SCRIPT = Script.load(RedisBuckets.class, "bucket.lua", "buckets.lua");
    private static final Script WITH_BLOCKS =
            Script.load(RedisBuckets.class, "bucket.lua", "buckets.lua", "blocks.lua");

    private final ScriptRunner redis;
    private final BucketKeys names;
    private final TimedScript timed;

    RedisBuckets(ScriptRunner redis, Backend backend, ZoneId zone, String realm) {
        this.redis = redis;
        this.names = new BucketKeys(backend.keyPrefix(), realm);
        this.timed = new TimedScript(redis, names, backend, zone);
    }

    @Override
    public CompletableFuture<List<BucketResult>> take(List<Charge> charges, boolean spend) {
        if (Charges.anyTimed(charges)) {
            return timed.take(charges, spend, this);
        }
        return redis.submit(SCRIPT, keysOf(charges), argumentsOf(charges, spend))
                .thenApply(reply -> resultsOf(charges, reply));
    }

    /** A charge's result, as if no block had been drawn, and the size of the block that was. */
    record Drawn(BucketResult result, long blockSize) {}

    /** As {@link #take}. For each charge that has a draw, it also keeps the room of the bucket's blocks, and does the draw. */
    CompletableFuture<List<Drawn>> takeAndDraw(List<Charge> charges, boolean spend, Map<Charge, Draw> draws) {
        List<String> keys = keysOf(charges);
        List<String> args = argumentsOf(charges, spend);
        for (int i = 0; i < charges.size(); i++) {
            Draw draw = draws.get(charges.get(i));
            if (draw != null) {
                keys.add(names.of(charges.get(i).limit()).blocks(charges.get(i).key()));
                args.add((i + 1) + " " + draw.oldId() + " " + draw.unused() + " " + draw.newId() + " " + draw.wanted());
            }
        }
        return redis.submit(draws.isEmpty() ? SCRIPT : WITH_BLOCKS, keys, args)
                .thenApply(reply -> drawnIn(reply, charges, draws));
    }

    private List<Drawn> drawnIn(Reply reply, List<Charge> charges, Map<Charge, Draw> draws) {
        List<Drawn> drawn = new ArrayList<>(charges.size());
        int nextSize = 3 * charges.size();
        for (BucketResult result : resultsOf(charges, reply)) {
            drawn.add(new Drawn(result, draws.containsKey(result.charge()) ? reply.number(nextSize++) : 0));
        }
        return drawn;
    }

    private List<String> keysOf(List<Charge> charges) {
        List<String> keys = new ArrayList<>(charges.size());
        for (Charge charge : charges) {
            keys.add(names.of(charge.limit()).bucket(charge.key()));
        }
        return keys;
    }

    private static List<String> argumentsOf(List<Charge> charges, boolean spend) {
        List<String> args = new ArrayList<>(charges.size());
        for (Charge charge : charges) {
            args.add(RefillRate.of(charge.limit()).argument(actionFor(charge, spend), charge.cost()));
        }
        return args;
    }

    static char actionFor(Charge charge, boolean spend) {
        return !spend ? 'p' : charge.limit().shadow() ? 's' : 't';
    }

    private List<BucketResult> resultsOf(List<Charge> charges, Reply reply) {
        BucketResult[] results = new BucketResult[charges.size()];
        for (int i = 0; i < results.length; i++) {
            Charge charge = charges.get(i);
            BucketState state = new BucketState(reply.number(3 * i + 1), reply.number(3 * i + 2));
            results[i] = new BucketResult(
                    charge, RefillRate.of(charge.limit()), state, reply.number(3 * i) == 1 ? this : null);
        }
        return List.of(results);
    }

    @Override
    public CompletableFuture<?> giveBack(List<Refund> refunds) {
        List<String> keys = new ArrayList<>();
        List<String> args = new ArrayList<>();
        for (Refund refund : refunds) {
            Charge charge = refund.charge();
            if (Timers.areNeededBy(charge.limit())) {
                return timed.giveBack(refunds);
            }
            keys.add(names.of(charge.limit()).bucket(charge.key()));
            args.add(RefillRate.of(charge.limit()).argument('g', charge.cost()));
        }
        keys.add(names.mark(refunds.get(0).charge().key()));
        return redis.submit(SCRIPT, keys, args);
    }

    @Override
    public CompletableFuture<?> reset(String key) {
        List<String> keys = new ArrayList<>(names.all(key));
        String own = Integer.toString(keys.size());
        if (names.hasRealm()) {
            keys.addAll(names.shared().all(key));
        }
        return redis.submit(SCRIPT, keys, List.of("x", own));
    }

    @Override
    public Object groupOf(String key) {
        return redis.groupOf(names.shared().bucket(key));
    }
}
