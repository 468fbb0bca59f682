package dev.guard.ratelimit.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Charge;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/**
 * Calls {@code timed.lua}, whose header describes the arguments and the reply.
 *
 * <p>Lua knows no time zones, and this node does not know Redis's time. So the node sends the edges of three calendar
 * periods around its own time, and the script picks one by Redis's clock.
 */
final class TimedScript {
    private static final Script SCRIPT = Script.load(
            TimedScript.class, "bucket.lua", "buckets.lua", "counts.lua", "locks.lua", "failures.lua", "timed.lua");
    private static final Script INHERIT = Script.load(TimedScript.class, "inherit.lua");
    private static final int NUMBERS_PER_BUCKET = 5;

    private final ScriptRunner redis;
    private final BucketKeys names;
    private final Backend backend;
    private final ZoneId zone;

    TimedScript(ScriptRunner redis, BucketKeys names, Backend backend, ZoneId zone) {
        this.redis = redis;
        this.names = names;
        this.backend = backend;
        this.zone = zone;
    }

    CompletableFuture<List<BucketResult>> take(List<Charge> charges, boolean spend, BucketStore store) {
        charges.forEach(charge -> Limiter.mustKeep(charge.limit(), backend));
        return inherit(charges)
                .thenCompose(done -> submit(
                        keysOf(charges),
                        now -> charges.stream()
                                .map(charge -> argument(charge, RedisBuckets.actionFor(charge, spend), 0, now))
                                .toList()))
                .thenApply(reply -> resultsOf(charges, reply, store));
    }

    CompletableFuture<?> giveBack(List<Refund> refunds) {
        List<String> keys = keysOf(refunds.stream().map(Refund::charge).toList());
        keys.add(names.mark(refunds.get(0).charge().key()));
        List<Charge> neverTaken = refunds.stream()
                .filter(refund -> refund.kind() == Refund.Kind.GIVE)
                .map(Refund::charge)
                .toList();
        return inherit(neverTaken)
                .thenCompose(done -> submit(
                        keys,
                        now -> refunds.stream()
                                .map(refund -> argument(refund.charge(), refund.kind().action, refund.takenAt(), now))
                                .toList()));
    }

    /** In a named realm, a limit on failures first takes over what was stored before realms were kept apart. */
    private CompletableFuture<?> inherit(List<Charge> charges) {
        CompletableFuture<?> done = CompletableFuture.completedFuture(null);
        for (Charge charge : charges) {
            if (names.of(charge.limit()).hasRealm()) {
                done = done.thenCompose(earlier -> inherit(charge));
            }
        }
        return done;
    }

    private CompletableFuture<Reply> inherit(Charge charge) {
        String key = charge.key();
        BucketKeys shared = names.shared();
        RefillRate refill = RefillRate.of(charge.limit());
        // Twice, since a calendar period may be longer than usual.
        long lifetime = 2 * refill.fillMicros + refill.lockMicros;
        return redis.submit(
                INHERIT,
                List.of(
                        names.inherited(key),
                        shared.failures(key),
                        shared.usage(charge),
                        names.usage(charge),
                        shared.lock(key),
                        names.lock(key)),
                List.of(Long.toString(lifetime / Micros.PER_MILLI + 2)));
    }

    /** If this node's clock is so wrong that Redis's lies outside the periods, the script does nothing but tell its time. */
    private CompletableFuture<Reply> submit(List<String> keys, LongFunction<List<String>> argumentsAt) {
        return redis.submit(SCRIPT, keys, argumentsAt.apply(Micros.now(backend.clock())))
                .thenCompose(reply -> reply.size() > 0
                        ? CompletableFuture.completedFuture(reply)
                        : redis.submit(SCRIPT, keys, argumentsAt.apply(reply.now() * Micros.PER_MILLI)))
                .thenApply(reply -> {
                    if (reply.size() == 0) {
                        throw new IllegalStateException("Redis's clock jumped by a calendar period during a call");
                    }
                    return reply;
                });
    }

    private List<String> keysOf(List<Charge> charges) {
        List<String> keys = new ArrayList<>(3 * charges.size() + 1);
        for (Charge charge : charges) {
            BucketKeys own = names.of(charge.limit());
            keys.addAll(List.of(own.usage(charge), own.lock(charge.key()), own.failures(charge.key())));
        }
        return keys;
    }

    private String argument(Charge charge, char action, long takenAt, long now) {
        RefillRate refill = RefillRate.of(charge.limit());
        long fill = charge.limit().failuresOnly() ? refill.fillMicros : 0;
        return refill.argument(action, charge.cost()) + ";" + refill.lockMicros + ";" + fill + ";" + takenAt + ";"
                + (refill.calendar == null ? "" : edgesAround(now, refill.calendar));
    }

    private String edgesAround(long now, CalendarPeriod period) {
        CalendarSpan current = CalendarSpan.around(now, period, zone);
        return CalendarSpan.around(current.start() - 1, period, zone).start() + " " + current.start() + " "
                + current.end() + " "
                + CalendarSpan.around(current.end(), period, zone).end();
    }

    private static List<BucketResult> resultsOf(List<Charge> charges, Reply reply, BucketStore store) {
        List<BucketResult> results = new ArrayList<>(charges.size());
        for (Charge charge : charges) {
            int at = 1 + NUMBERS_PER_BUCKET * results.size();
            results.add(new BucketResult(
                    charge,
                    RefillRate.of(charge.limit()),
                    new BucketState(reply.number(at + 1), reply.number(at + 2)),
                    new Timers(reply.number(0), reply.number(at + 3), reply.number(at + 4)),
                    reply.number(at) == 1 ? store : null));
        }
        return results;
    }
}
