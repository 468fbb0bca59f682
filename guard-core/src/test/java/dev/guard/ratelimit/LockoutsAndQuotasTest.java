package dev.guard.ratelimit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.Blocking;
import dev.guard.testing.ManualClock;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Clock;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LockoutsAndQuotasTest {
    private static final List<String> ZONES = List.of("America/New_York", "Australia/Lord_Howe", "Pacific/Chatham");
    private static final List<Duration> STEPS =
            List.of(Duration.ofMillis(700), ofMinutes(4), ofMinutes(50), ofHours(20));

    @Nested
    class InMemory extends LockoutsAndQuotasContract {
        @Override
        protected TestStore newStore() {
            return TestStore.memory();
        }
    }

    @Nested
    class OnRedis extends LockoutsAndQuotasContract {
        @Override
        protected TestStore newStore() {
            return TestStore.redis();
        }
    }

    @Nested
    class WithoutBlocking extends OnRedis {
        @Override
        protected TokenBuckets viewOf(TokenBuckets node) {
            return Blocking.view(TokenBuckets.class, AsyncTokenBuckets.class, ((Limiter) node).async());
        }
    }

    static IntStream seeds() {
        return IntStream.range(0, Boolean.getBoolean("guard.matrix") ? 300 : 12);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void luaAndMemoryAnswerARandomHistoryAlike(int seed) {
        try (TestStore redis = TestStore.redis()) {
            assertThat(history(redis, seed))
                    .as("seed %d", seed)
                    .containsExactlyElementsOf(history(TestStore.memory(), seed));
        }
    }

    /** It begins shortly before the clocks change. A refusal from memory lists fewer buckets, so each step ends with peeks. */
    private static List<String> history(TestStore store, int seed) {
        Random random = new Random(seed * 7919L);
        ManualClock clock = new ManualClock();
        clock.advance(Duration.between(
                clock.instant(), OffsetDateTime.parse(seed % 3 == 0 ? "2061-03-11T00:00Z" : "2061-03-31T00:00Z")));
        TokenBuckets buckets = new Limiter(store.node(clock), OnStoreFailure.DENY, 100, ZoneId.of(ZONES.get(seed % 3)));
        List<Limit> limits =
                IntStream.range(0, 3).mapToObj(i -> randomLimit(random)).toList();
        List<Decision> open = new ArrayList<>();
        List<String> seen = new ArrayList<>();
        for (int step = 0; step < 120; step++) {
            int chosen = random.nextInt(3);
            Charge charge = Charge.of("k" + chosen, limits.get(chosen), 1 + random.nextInt(2));
            int action = random.nextInt(20);
            if (action < 11) {
                int next = (chosen + 1) % 3;
                open.add(buckets.tryAcquire(
                        action < 7 ? List.of(charge) : List.of(charge, Charge.of("k" + next, limits.get(next)))));
                seen.add(step + " allowed " + open.get(open.size() - 1).allowed());
            } else if (action < 13 && !open.isEmpty()) {
                buckets.refund(open.remove(random.nextInt(open.size())));
            } else if (action == 13 && !open.isEmpty()) {
                buckets.succeeded(open.remove(random.nextInt(open.size())));
            } else if (action == 14) {
                buckets.refund(charge);
            } else if (action == 15) {
                buckets.reset(charge.key());
            } else {
                clock.advance(STEPS.get(random.nextInt(STEPS.size())).plusNanos(1000L * random.nextInt(1000)));
            }
            Quota quota = buckets.peek(charge.key(), charge.limit()).quotas().get(0);
            seen.add(step + " " + quota
                    + List.of(quota.retryAfter(), quota.lockedFor(), quota.nextTokenAfter(), quota.fullAfter()));
        }
        return seen;
    }

    private static Limit randomLimit(Random random) {
        int capacity = 2 + random.nextInt(4);
        Limit limit = random.nextBoolean()
                ? Limit.resetsEach(capacity, List.of(CalendarPeriod.values()).get(random.nextInt(4)))
                : Limit.of(capacity, 1 + random.nextInt(7), ofMinutes(1 + random.nextInt(200)));
        limit = random.nextInt(3) == 0 ? limit : limit.lockFor(ofMinutes(1 + random.nextInt(120)));
        return limit.failuresOnly(random.nextBoolean())
                .resetOnSuccess(random.nextBoolean())
                .shadow(random.nextInt(6) == 0);
    }

    @Test
    void aLockACountAndFailuresHaveKeysOfTheirOwnThatExpire() {
        RedisCommands<String, String> redis = RedisServer.shared().commands();
        try (TestStore store = TestStore.redis()) {
            TokenBuckets buckets = new Limiter(store.nodeInRealTime(Clock.systemUTC()));
            String prefix = store.keyPrefix() + "r:";

            buckets.tryAcquire("a", Limit.of(1, 1, ofMinutes(1)).lockFor(ofHours(1)));
            Duration untilNextMonth = buckets.tryAcquire("b", Limit.resetsEach(1, CalendarPeriod.MONTH))
                    .quotas()
                    .get(0)
                    .fullAfter();

            buckets.tryAcquire(
                    "c", Limit.of(5, 1, ofMinutes(20)).lockFor(ofHours(1)).failuresOnly(true));

            assertThat(redis.pttl(prefix + "{" + prefix + "c}failures")).isBetween(5_940_000L, 6_000_002L);
            assertThat(redis.strlen(prefix + "a")).as("the bucket's first form").isEqualTo(12);
            assertThat(redis.pttl(prefix + "{" + prefix + "a}lock")).isBetween(3_540_000L, 3_600_002L);
            assertThat(redis.pttl(prefix + "{" + prefix + "b}count"))
                    .isBetween(untilNextMonth.toMillis() - 60_000, untilNextMonth.toMillis() + 1);
        }
    }
}
