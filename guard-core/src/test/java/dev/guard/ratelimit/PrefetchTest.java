package dev.guard.ratelimit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PrefetchTest {
    private static final int SEEDS = Integer.getInteger("guard.seeds", 12);
    private static final Limit HOT = Limit.of(400, 1000, ofSeconds(1)).prefetch(true);
    private static final int BLOCK = 50;

    private final ManualClock clock = new ManualClock();
    private final TestStore store = TestStore.redis();
    private final AtomicInteger redisCalls = new AtomicInteger();
    private volatile boolean down;
    private volatile boolean replaying;

    @AfterEach
    void closeStore() {
        store.close();
    }

    private TokenBuckets node() {
        ScriptRunner real = store.node(clock).redis().orElseThrow();
        ScriptRunner watched = (script, keys, args) -> {
            redisCalls.incrementAndGet();
            if (down) {
                return CompletableFuture.failedFuture(GuardException.unavailable(null));
            }
            if (replaying) {
                real.run(script, keys, args);
            }
            return real.submit(script, keys, args);
        };
        return new Limiter(Backend.redis(watched, store.keyPrefix(), clock, Observer.NONE));
    }

    private static long admitted(TokenBuckets node, Limit limit, int calls) {
        return IntStream.range(0, calls)
                .filter(call -> node.tryAcquire("hot", limit).allowed())
                .count();
    }

    @Test
    void theUpperBoundHoldsAcrossNodesInEveryWindow() {
        List<TokenBuckets> nodes = List.of(node(), node(), node());
        for (int seed = 0; seed < SEEDS; seed++) {
            replaying = seed % 4 == 3;
            assertThat(largestExcess(seed, nodes, nodes.size()))
                    .as("seed %d", seed)
                    .isZero();
        }
    }

    @Test
    void theUpperBoundHoldsInMemory() {
        List<TokenBuckets> node = List.of(new Limiter(TestStore.memory().node(clock)));
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(largestExcess(seed, node, 1)).as("seed %d", seed).isZero();
        }
    }

    /** A node with no prefetch reads and writes a bucket as 0.1.0 does. */
    @Test
    void aNodeWithNoPrefetchAddsAtMostTheLiveBlocks() {
        List<TokenBuckets> nodes = List.of(node(), node(), node());
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(largestExcess(seed, nodes, 2)).as("seed %d", seed).isLessThanOrEqualTo(2 * BLOCK);
        }
    }

    /**
     * Charges every admitted call to a model bucket, which may go below zero. It does so exactly if some window has more
     * than the bound. A token is a millisecond of refill. Only the first {@code prefetching} nodes use prefetch.
     */
    private long largestExcess(int seed, List<TokenBuckets> nodes, int prefetching) {
        Random random = new Random(seed);
        String key = "seed" + seed;
        long capacity = List.of(40L, 160L, 400L).get(seed % 3);
        Limit plain = Limit.of(capacity, 1000, ofSeconds(1));
        Limit other = Limit.of(60, 200, ofSeconds(1));
        long model = capacity;
        long lowest = 0;
        long spent = 0;
        for (int step = 0; step < 60; step++) {
            int index = random.nextInt(nodes.size());
            TokenBuckets node = nodes.get(index);
            Limit limit = plain.prefetch(index < prefetching);
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> {
                    int millis = random.nextInt(List.of(10, 240, 1500).get(random.nextInt(3)));
                    clock.advance(ofMillis(millis));
                    model = Math.min(capacity, model + millis);
                }
                case 3 -> node.peek(key, limit);
                case 4 -> {
                    if (random.nextInt(3) == 0) {
                        node.reset(key);
                        model = capacity;
                    }
                }
                default -> {
                    long cost = random.nextBoolean() ? 1 + random.nextInt(3) : capacity / 10;
                    List<Charge> charges = new ArrayList<>(List.of(Charge.of(key, limit, cost)));
                    if (random.nextInt(5) == 0) {
                        charges.add(Charge.of(key + "other", other, 10));
                    }
                    for (int calls = 1 + random.nextInt(14); calls > 0; calls--) {
                        Decision decision = node.tryAcquire(charges);
                        if (random.nextInt(10) == 0) {
                            node.refund(decision);
                        } else if (decision.allowed()) {
                            model -= cost;
                            spent += cost;
                            lowest = Math.min(lowest, model);
                        }
                    }
                }
            }
        }
        assertThat(spent).as("tokens spent with seed %d", seed).isGreaterThan(capacity / 2);
        return -lowest;
    }

    @Test
    void oneNodeGetsTheWholeCapacityWithFewCallsAndCountsDownExactly() {
        TokenBuckets node = node();
        for (long left = 399; left >= 0; left--) {
            Decision decision = node.tryAcquire("hot", HOT);
            assertThat(decision.allowed()).isTrue();
            assertThat(decision.remaining()).isEqualTo(left);
        }
        assertThat(node.tryAcquire("hot", HOT).retryAfter()).isEqualTo(ofMillis(1));
        assertThat(redisCalls).hasValueLessThan(40);
    }

    @Test
    void racingThreadsOnTwoNodesLeaveAtMostABlockEachUnused() {
        List<TokenBuckets> nodes = List.of(node(), node());
        long admitted = Race.of(16, thread -> admitted(nodes.get(thread % 2), HOT, 100)).stream()
                .mapToLong(Long::longValue)
                .sum();
        assertThat(admitted).isBetween(400L - 2 * BLOCK, 400L);
    }

    @Test
    void theBucketDoesNotRefillIntoTheRoomOfALiveBlock() {
        TokenBuckets holder = node();
        admitted(holder, HOT, 60);
        clock.advance(ofMillis(200));
        long elsewhere = admitted(node(), HOT, 500);
        assertThat(elsewhere).isEqualTo(400 - BLOCK);
        assertThat(elsewhere + admitted(holder, HOT, 500)).isLessThanOrEqualTo(400);
    }

    @Test
    void theBlockOfAQuietNodeLapses() {
        TokenBuckets quiet = node();
        admitted(quiet, HOT, 60);
        clock.advance(ofMillis(1100));
        assertThat(admitted(node(), HOT, 500)).isEqualTo(400);
        assertThat(admitted(quiet, HOT, 10)).isZero();
    }

    @Test
    void aRefundAndARefusalByAnotherLimitSpendNothing() {
        TokenBuckets node = node();
        admitted(node, HOT, 60);
        Charge once = Charge.of("once", Limit.of(1, 1, ofHours(1)));
        node.tryAcquire(List.of(once));

        node.refund(node.tryAcquire("hot", HOT));
        Decision refused = node.tryAcquire(List.of(Charge.of("hot", HOT), once));
        assertThat(refused.quotas()).extracting(Quota::exceeded).containsExactly(false, true);
        Decision fromAnEndedBlock = node.tryAcquire("hot", HOT);
        assertThat(node.peek("hot", HOT).remaining()).isEqualTo(339);
        node.refund(fromAnEndedBlock);
        assertThat(node.peek("hot", HOT).remaining()).isEqualTo(340);
    }

    @Test
    void aChangedLimitAppliesAtOnce() {
        TokenBuckets node = node();
        admitted(node, HOT, 60);
        assertThat(admitted(node, Limit.of(70, 1000, ofSeconds(1)).prefetch(true), 100))
                .isLessThanOrEqualTo(10);
    }

    @Test
    void anOutageEndsInThePolicyOnceTheBlockHasLapsedAndBlocksResumeAfterIt() {
        Limit denying = HOT.onStoreFailure(OnStoreFailure.DENY);
        TokenBuckets node = node();
        admitted(node, denying, 60);
        down = true;
        clock.advance(ofMillis(250));
        assertThatThrownBy(() -> node.tryAcquire("hot", denying)).isInstanceOf(GuardException.class);

        down = false;
        redisCalls.set(0);
        assertThat(admitted(node, denying, 200)).isEqualTo(200);
        assertThat(redisCalls).hasValueLessThan(30);
    }
}
