package dev.guard.ratelimit;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.ManualClock;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a bucket is in Redis. Later releases must read these forms. */
class StoredBucketTest {
    private static final Limit LIMIT = Limit.of(10, 3, ofHours(1));

    private final RedisCommands<String, String> redis = RedisServer.shared().commands();
    private final TestStore store = TestStore.redis();
    private final String prefix = store.keyPrefix() + "r:";
    private final ManualClock clock = new ManualClock();
    private final TokenBuckets buckets = new Limiter(store.node(clock));

    @AfterEach
    void closeStore() {
        store.close();
    }

    private String hexOf(String key) {
        return redis.eval(
                "return (redis.call('GET', KEYS[1]):gsub('.', function(c) return ('%02x'):format(c:byte()) end))",
                ScriptOutputType.VALUE, prefix + key);
    }

    private String nowInHex() {
        return String.format(Locale.ROOT, "%014x", clock.millis() * 1000);
    }

    @Test
    void theShortFormIsTheTimeTheTokensUsedAndTheCreditIn12Bytes() {
        buckets.tryAcquire(List.of(Charge.of("login:alice", LIMIT, 7)));

        assertThat(hexOf("login:alice")).isEqualTo(nowInHex() + "000007" + "0000");
    }

    @Test
    void theLongFormHasSevenBytesForEach() {
        buckets.tryAcquire(List.of(Charge.of("bytes", Limit.of(1L << 40, 1, ofSeconds(1)), 1 << 24)));

        assertThat(hexOf("bytes")).isEqualTo(nowInHex() + "00000001000000" + "00000000000000");
    }

    @Test
    void aFormFromALaterReleaseCountsAsAFullBucket() {
        redis.setex(prefix + "a", 60, "another length");

        assertThat(buckets.tryAcquire("a", LIMIT).remaining()).isEqualTo(9);
    }

    /** Redis keeps the buffers of earlier scripts' arguments, and may store a value in one that is larger than needed. */
    @Test
    void aBucketWithAShortNameTakesAtMost96BytesAnd128InAReusedBuffer() {
        try (RedisServer fresh = RedisServer.start();
                PlainTransport transport = new PlainTransport(fresh);
                TestStore own = TestStore.on(transport)) {
            TokenBuckets node = new Limiter(own.node(clock));
            String key = own.keyPrefix() + "r:login:alice";
            node.tryAcquire("login:alice", LIMIT);
            assertThat(fresh.commands().memoryUsage(key)).isBetween(1L, 96L);

            for (int length = 12; length <= 64; length++) {
                node.reset("login:alice");
                fresh.commands().eval("redis.call('EXISTS', 'a', ('x'):rep(" + length + "))", ScriptOutputType.STATUS);
                node.tryAcquire("login:alice", LIMIT);

                assertThat(fresh.commands().memoryUsage(key)).isBetween(1L, 128L);
            }
        }
    }

    @Test
    void aBucketExpiresWhenItIsFullAgain() {
        TokenBuckets live = new Limiter(store.nodeInRealTime(Clock.systemUTC()));

        live.tryAcquire("slow", Limit.of(10, 5, ofDays(1)));
        assertThat(live.tryAcquire("quick", Limit.of(1, 1, ofMillis(50))).allowed())
                .isTrue();

        assertThat(redis.pttl(prefix + "slow")).isBetween(17_280_000L - 60_000, 17_280_002L);
        await().until(() -> redis.exists(prefix + "quick") == 0);
    }

    @Test
    void aRefusalAndAPeekWriteNothing() {
        buckets.tryAcquire(List.of(Charge.of("a", LIMIT, 10)));
        String before = hexOf("a");
        clock.advance(ofSeconds(5));

        buckets.tryAcquire(List.of(Charge.of("b", LIMIT), Charge.of("a", LIMIT)));
        buckets.peek("c", LIMIT);

        assertThat(hexOf("a")).isEqualTo(before);
        assertThat(redis.keys(prefix + "*")).containsExactly(prefix + "a");
    }

    @Test
    void aKeyIsShortAndChoosesNoSlotWhateverItsText() {
        List.of("x".repeat(1 << 20), "{slot}", "a\nb").forEach(key -> buckets.tryAcquire(key, LIMIT));

        assertThat(redis.keys(prefix + "*")).hasSize(3).allMatch(key -> key.matches(prefix + "#[\\w-]{27}"));
    }

    @Test
    void aReplayedRefundCountsOnceAndItsMarkExpires() {
        try (PlainTransport plain = new PlainTransport(RedisServer.shared());
                TestStore replaying = TestStore.on(twice(plain))) {
            TokenBuckets node = new Limiter(replaying.node(clock));
            node.tryAcquire(List.of(Charge.of("a", LIMIT, 10)));

            node.refund(Charge.of("a", LIMIT, 2));

            assertThat(node.peek("a", LIMIT).remaining()).isEqualTo(2);
            assertThat(redis.keys(replaying.keyPrefix() + "*")).hasSize(2).allMatch(key -> redis.pttl(key) > 0);
        }
    }

    private static RedisTransport twice(RedisTransport transport) {
        return (script, withSource, keys, args) -> transport
                .eval(script, withSource, keys, args)
                .thenCompose(lost -> transport.eval(script, withSource, keys, args));
    }

    @Test
    void aLockIsItsEndAndACountIsItsLastCallAndTheTokensUsed() {
        buckets.tryAcquire(
                List.of(Charge.of("a", Limit.resetsEach(7, CalendarPeriod.MONTH).lockFor(ofSeconds(3)), 7)));

        assertThat(hexOf("{" + prefix + "a}count")).isEqualTo(nowInHex() + "00000000000007");
        clock.advance(ofSeconds(3));
        assertThat(hexOf("{" + prefix + "a}lock")).isEqualTo(nowInHex());
    }
}
