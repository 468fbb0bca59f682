package dev.guard.ratelimit;

import static dev.guard.ratelimit.OnStoreFailure.ALLOW;
import static dev.guard.ratelimit.OnStoreFailure.DENY;
import static dev.guard.ratelimit.OnStoreFailure.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A real Redis, seen as a Cluster with a slot for each last letter of a key, whose slots can be cut off. */
class OnStoreFailureTest {
    private static final Limit TWO = Limit.of(2, 2, Duration.ofHours(1)).name("two");

    private final TestStore store = TestStore.redis();
    private final List<String> reported = new ArrayList<>();
    private Predicate<String> isDown = key -> true;

    @AfterEach
    void closeStore() {
        store.close();
    }

    private TokenBuckets node(@Nullable OnStoreFailure policy) {
        ManualClock clock = new ManualClock();
        ScriptRunner real = store.node(clock).redis().orElseThrow();
        ScriptRunner cluster = new ScriptRunner() {
            @Override
            public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
                if (isDown.test(keys.get(0))) {
                    return CompletableFuture.failedFuture(GuardException.unavailable(null));
                }
                return real.submit(script, keys, args);
            }

            @Override
            public Object groupOf(String key) {
                return key.charAt(key.length() - 1);
            }
        };
        Observer observer = new Observer() {
            @Override
            public void decided(String feature, String name, String outcome) {
                reported.add(name + " " + outcome);
            }
        };
        return new Limiter(Backend.redis(cluster, store.keyPrefix(), clock, observer), policy, 100, ZoneOffset.UTC);
    }

    private static String outcome(TokenBuckets node, Charge... charges) {
        return Race.outcome(() -> node.tryAcquire(List.of(charges)).orThrow());
    }

    @ParameterizedTest
    @CsvSource({
        "LOCAL,      , ok, rate_limited",
        "ALLOW,      , ok, ok",
        "DENY,       , store_unavailable, store_unavailable",
        "DENY,  LOCAL, ok, rate_limited",
        "DENY,  ALLOW, ok, ok",
        "ALLOW, DENY,  store_unavailable, store_unavailable"
    })
    void aLimitFollowsItsOwnPolicyOrElseTheOverallOne(
            OnStoreFailure overall, OnStoreFailure own, String first, String second) {
        TokenBuckets node = node(overall);
        Charge all = Charge.of("a", own == null ? TWO : TWO.onStoreFailure(own), 2);

        assertThat(List.of(outcome(node, all), outcome(node, all))).containsExactly(first, second);
        assertThat(reported)
                .containsExactly("two " + first.replace("ok", "allowed"), "two " + second.replace("ok", "allowed"));
    }

    static Stream<Limit> limitsThatMustHold() {
        return Stream.of(
                TWO.failuresOnly(true),
                TWO.resetOnSuccess(true),
                TWO.lockFor(Duration.ofHours(1)),
                Limit.resetsEach(2, CalendarPeriod.DAY));
    }

    @ParameterizedTest
    @MethodSource("limitsThatMustHold")
    void failuresLocksAndQuotasDenyUnlessAPolicyWasSet(Limit limit) {
        assertThat(outcome(node(null), Charge.of("a", limit))).isEqualTo("store_unavailable");

        assertThat(List.of(
                        outcome(node(LOCAL), Charge.of("a", limit)),
                        outcome(node(null), Charge.of("a", limit.onStoreFailure(LOCAL))),
                        outcome(node(null), Charge.of("a", limit.shadow(true)))))
                .containsOnly("ok");
    }

    @Test
    void aPlainBucketCountsOnEachNodeUnlessAPolicyWasSet() {
        TokenBuckets node = node(null);
        Charge all = Charge.of("a", TWO, 2);
        assertThat(List.of(outcome(node, all), outcome(node, all))).containsExactly("ok", "rate_limited");
    }

    @Test
    void aShadowLimitDoesNotDenyEither() {
        assertThat(outcome(node(DENY), Charge.of("a", TWO.shadow(true)))).isEqualTo("ok");
    }

    @Test
    void aShadowLimitReportsWhatItWouldHaveRefused() {
        isDown = key -> false;
        TokenBuckets node = node(DENY);

        Stream.of(2, 1).forEach(cost -> outcome(node, Charge.of("a", TWO.shadow(true), cost)));

        assertThat(reported).containsExactly("two allowed", "two shadow_limited");
    }

    @Test
    void whenRedisIsBackItsCountAppliesAgainAndALocalRefundMakesNoSharedToken() {
        TokenBuckets node = node(LOCAL);
        isDown = key -> false;
        node.tryAcquire("a", TWO);
        isDown = key -> true;
        Decision local = node.tryAcquire(List.of(Charge.of("a", TWO, 2)));
        assertThat(outcome(node, Charge.of("a", TWO))).isEqualTo("rate_limited");

        isDown = key -> false;
        node.refund(local);

        assertThat(node.peek("a", TWO).remaining()).isEqualTo(1);
    }

    @Test
    void aDecisionsRefundIsLostQuietlyButAnOperatorIsTold() {
        TokenBuckets node = node(ALLOW);
        isDown = key -> false;
        Decision paid = node.tryAcquire("a", TWO);
        isDown = key -> true;

        assertThat(Race.outcome(() -> node.refund(paid))).isEqualTo("ok");
        assertThat(Race.outcome(() -> node.refund(Charge.of("a", TWO)))).isEqualTo("store_unavailable");
        assertThat(Race.outcome(() -> node.reset("a"))).isEqualTo("store_unavailable");
    }

    @Test
    void whatOneSlotTookIsGivenBackWhenTheNextRefusesOrDenies() {
        TokenBuckets node = node(DENY);
        isDown = key -> key.endsWith("c");
        node.tryAcquire(List.of(Charge.of("b", TWO, 2)));

        assertThat(outcome(node, Charge.of("a", TWO), Charge.of("b", TWO), Charge.of("d", TWO)))
                .isEqualTo("rate_limited");
        assertThat(outcome(node, Charge.of("a", TWO), Charge.of("c", TWO))).isEqualTo("store_unavailable");

        assertThat(Stream.of("a", "d").map(key -> node.peek(key, TWO).remaining()))
                .containsOnly(2L);
    }

    @Test
    void aScriptErrorIsNotTakenForAnOutage() {
        isDown = key -> false;
        RedisServer.shared().commands().sadd(store.keyPrefix() + "r:a", "not a bucket");

        assertThatIllegalStateException().isThrownBy(() -> node(ALLOW).tryAcquire("a", TWO));
        RedisServer.shared().commands().del(store.keyPrefix() + "r:a");
    }

    @Test
    void inAnOutageANodeLocksAndCountsDaysByItself() {
        TokenBuckets node = node(OnStoreFailure.LOCAL);
        node.tryAcquire(List.of(Charge.of("a", TWO.lockFor(Duration.ofDays(2)), 2)))
                .orThrow();
        Charge daily = Charge.of("b", Limit.resetsEach(1, CalendarPeriod.DAY));

        assertThat(node.tryAcquire("a", TWO.lockFor(Duration.ofDays(2))).retryAfter())
                .hasDays(2);
        assertThat(List.of(outcome(node, daily), outcome(node, daily))).containsExactly("ok", "rate_limited");
    }

    @ParameterizedTest
    @CsvSource({"LOCAL", "ALLOW"})
    void aCallThatAnOutageLetPastALockDoesNotLiftIt(OnStoreFailure policy) {
        TokenBuckets node = node(policy);
        Charge all = Charge.of("a", TWO.lockFor(Duration.ofDays(2)).resetOnSuccess(true), 2);
        isDown = key -> false;
        node.tryAcquire(List.of(all)).orThrow();
        isDown = key -> true;
        Decision duringTheOutage = node.tryAcquire(List.of(all)).orThrow();
        isDown = key -> false;

        node.succeeded(duringTheOutage);

        assertThat(node.tryAcquire(List.of(all)).retryAfter()).hasDays(2);
    }
}
