package dev.guard.ratelimit;

import static dev.guard.ratelimit.CalendarPeriod.DAY;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.io.EOFException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What locks, {@code resetOnSuccess} and calendar quotas do on every store. On Redis, two nodes take part. */
public abstract class LockoutsAndQuotasContract {
    private static final Limit TRIES = Limit.of(5, 5, ofMinutes(10))
            .lockFor(ofMinutes(10))
            .resetOnSuccess(true)
            .name("tries");
    private static final Limit DAILY = Limit.resetsEach(5, DAY).name("daily");
    private static final Duration MICROSECOND = ofNanos(1000);

    private final ManualClock clock = new ManualClock();
    private TestStore store;
    private TokenBuckets one;
    private TokenBuckets other;

    protected abstract TestStore newStore();

    /** The interface through which the suite calls a node. */
    protected TokenBuckets viewOf(TokenBuckets node) {
        return node;
    }

    @BeforeEach
    void openStore() {
        store = newStore();
        startNodes("America/New_York");
    }

    private void startNodes(String zone) {
        Backend backend = store.node(clock);
        one = node(backend, zone);
        other = backend.redis().isEmpty() ? one : node(backend, zone);
    }

    private TokenBuckets node(Backend backend, String zone) {
        return viewOf(new Limiter(backend, OnStoreFailure.DENY, 1000, ZoneId.of(zone)));
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    /** The years lie far ahead, so that no key expires in real time. */
    private void goTo(String time) {
        clock.advance(Duration.between(clock.instant(), OffsetDateTime.parse(time)));
    }

    private long admitted(int calls, Limit limit) {
        return IntStream.range(0, calls)
                .filter(i -> (i % 2 == 0 ? one : other).tryAcquire("a", limit).allowed())
                .count();
    }

    @Test
    void ofSixtyFourParallelTriesExactlyFivePass() {
        assertThat(Race.of(64, i -> (i % 2 == 0 ? one : other).tryAcquire("a", TRIES)))
                .filteredOn(Decision::allowed)
                .hasSize(5);
    }

    /** A realm has keys and a script of its own, which must suit every topology. {@link RealmsTest} has the rules. */
    @Test
    void aLockHoldsInANamedRealmUntilItIsReset() {
        TokenBuckets shop = viewOf(new Limiter(store.node(clock), null, 1000, ZoneId.of("UTC"), "shop"));
        List<Charge> stacked = List.of(Charge.of("a", TRIES), Charge.of("b", DAILY));

        shop.succeeded(shop.tryAcquire(stacked).orThrow());
        assertThat(IntStream.range(0, 6).filter(i -> shop.tryAcquire("a", TRIES).allowed()))
                .hasSize(5);
        shop.reset("a");
        assertThat(shop.tryAcquire(stacked).allowed()).isTrue();
    }

    @Test
    void theLastTokenLocksTheBucketAndRefusedCallsDoNotLengthenTheLock() {
        admitted(4, TRIES);
        assertThat(one.peek("a", TRIES).quotas().get(0).lockedFor()).isZero();
        assertThat(one.tryAcquire("a", TRIES).quotas().get(0).lockedFor()).isEqualTo(ofMinutes(10));
        clock.advance(ofMinutes(7));

        Quota refusal = other.tryAcquire("a", TRIES).refusedBy().orElseThrow();
        assertThat(refusal.remaining()).isZero();
        assertThat(List.of(refusal.retryAfter(), refusal.lockedFor(), refusal.nextTokenAfter(), refusal.fullAfter()))
                .containsOnly(ofMinutes(3));
        clock.advance(ofMinutes(3).minus(MICROSECOND));
        assertThat(admitted(4, TRIES)).isZero();
        clock.advance(MICROSECOND);
        assertThat(admitted(9, TRIES)).isEqualTo(5);
    }

    @Test
    void afterALockTheBucketHoldsOnlyWhatHasRefilled() {
        Limit slow = Limit.of(5, 5, ofHours(1)).lockFor(ofMinutes(10));
        admitted(5, slow);
        assertThat(one.tryAcquire("a", slow).retryAfter()).isEqualTo(ofMinutes(12));

        clock.advance(ofMinutes(11));
        assertThat(admitted(2, slow)).isZero();
        clock.advance(ofMinutes(14));
        assertThat(admitted(5, slow)).isEqualTo(2);
        assertThat(one.tryAcquire("a", slow).refusedBy().orElseThrow().lockedFor())
                .isEqualTo(ofMinutes(10));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1500, 2200, 9999})
    void fiveFailuresLockAtAnyPaceWithinThePeriod(long pauseMillis) {
        Limit tries = Limit.of(5, 5, ofSeconds(10)).lockFor(ofHours(1)).failuresOnly(true);
        long guesses = 0;
        for (int i = 0; i < 20; i++) {
            guesses += (i % 2 == 0 ? one : other).tryAcquire("a", tries).allowed() ? 1 : 0;
            clock.advance(Duration.ofMillis(pauseMillis));
        }
        assertThat(guesses).isEqualTo(5);
    }

    @Test
    void failuresAreForgottenTogetherWhenAnEmptyBucketWouldHaveFilledSinceTheLast() {
        Limit tries = Limit.of(6, 2, ofMinutes(1)).lockFor(ofHours(1)).failuresOnly(true);
        admitted(2, tries);
        clock.advance(ofMinutes(2));
        admitted(2, tries);
        List<Charge> tooCostly = List.of(Charge.of("a", tries, 3));
        assertThat(one.tryAcquire(tooCostly).retryAfter()).isEqualTo(ofMinutes(3));
        clock.advance(Duration.ofMillis(500));
        assertThat(one.tryAcquire(tooCostly).retryAfter())
                .isEqualTo(ofMinutes(3).minusMillis(500));

        clock.advance(ofMinutes(3).minusMillis(500).minus(MICROSECOND));
        assertThat(other.peek("a", tries).remaining()).isEqualTo(2);
        clock.advance(MICROSECOND);
        assertThat(other.peek("a", tries).remaining()).isEqualTo(6);
    }

    @Test
    void successesThatOverlapNeitherClearFailuresNorKeepThemLonger() {
        Limit tries = TRIES.resetOnSuccess(false).failuresOnly(true);
        admitted(3, tries);
        clock.advance(ofMinutes(8));
        Decision first = one.tryAcquire("a", tries);
        clock.advance(ofMinutes(1));
        Decision locking = other.tryAcquire("a", tries);
        one.succeeded(first);
        other.succeeded(locking);

        assertThat(one.peek("a", tries).remaining()).isEqualTo(2);
        clock.advance(ofMinutes(1));
        assertThat(one.peek("a", tries).remaining()).isEqualTo(5);
    }

    @Test
    void aCrowdOfSuccessesDoesNotHideAFailure() {
        Limit tries = Limit.of(100, 100, ofMinutes(10)).lockFor(ofHours(1)).failuresOnly(true);
        admitted(1, tries);
        IntStream.range(0, 40)
                .mapToObj(i -> one.tryAcquire("a", tries))
                .toList()
                .forEach(one::succeeded);
        clock.advance(ofMinutes(9));
        assertThat(other.peek("a", tries).remaining()).isEqualTo(99);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.guard.ratelimit.LockoutsAndQuotasTest#seeds")
    void aRandomHistoryOfLoginsGoesAsInAPlainModel(int seed) {
        Random random = new Random(seed * 104_729L);
        int capacity = 1 + random.nextInt(6);
        int rate = 1 + random.nextInt(4);
        int secondsPerToken = 1 + random.nextInt(9);
        int lockSeconds = 1 + random.nextInt(2 * capacity * secondsPerToken);
        Limit tries = Limit.of(capacity, rate, ofSeconds((long) rate * secondsPerToken))
                .lockFor(ofSeconds(lockSeconds))
                .failuresOnly(true)
                .resetOnSuccess(seed % 3 == 0)
                .ignoring(IOException.class);
        PlainLockout model = new PlainLockout(capacity, secondsPerToken, lockSeconds);
        for (int step = 0; step < 60; step++) {
            TokenBuckets node = random.nextBoolean() ? one : other;
            Decision decision = node.tryAcquire("a", tries);
            assertThat(decision.allowed()).as("step %d", step).isEqualTo(model.triesLeft() > 0);
            int ending = random.nextInt(6);
            if (ending == 0) {
                node.succeeded(decision);
            } else {
                node.failed(decision, ending == 1 ? new IOException() : null);
            }
            if (decision.allowed() && ending > 1) {
                model.fail();
            } else if (decision.allowed() && ending == 0 && tries.resetOnSuccess()) {
                model.reset();
            }

            int pause = random.nextInt(1 + secondsPerToken * (random.nextInt(4) == 0 ? capacity + 2 : 1));
            clock.advance(ofSeconds(pause));
            model.advance(pause);
            Quota seen = node.peek("a", tries).quotas().get(0);
            assertThat(List.of(seen.remaining(), seen.lockedFor().toSeconds()))
                    .as("step %d", step)
                    .containsExactly(model.triesLeft(), model.lockedFor());
        }
    }

    @Test
    void eachEndingRefundsOnlyTheLimitsThatDoNotCountIt() {
        List<Charge> call = List.of(
                Charge.of("all", Limit.of(5, 5, ofHours(1))),
                Charge.of("failures", TRIES.resetOnSuccess(false).failuresOnly(true)),
                Charge.of("ignoring", TRIES.ignoring(IOException.class)),
                Charge.of("successes", DAILY.successesOnly(true)));
        Supplier<Stream<Long>> left = () -> call.stream()
                .map(charge -> other.peek(charge.key(), charge.limit()).remaining());

        one.failed(one.tryAcquire(call), new IllegalStateException());
        assertThat(left.get()).containsExactly(4L, 4L, 4L, 5L);
        one.failed(one.tryAcquire(call), new IllegalStateException(new EOFException()));
        assertThat(left.get()).containsExactly(3L, 3L, 4L, 5L);
        one.succeeded(one.tryAcquire(call));
        assertThat(left.get()).containsExactly(2L, 3L, 5L, 4L);
    }

    @Test
    void aSuccessOnTheLastTryClearsTheFailuresAndChargesOtherLimits() {
        Limit plain = Limit.of(9, 9, ofHours(1));
        admitted(4, TRIES);
        Decision last = one.tryAcquire(List.of(Charge.of("a", TRIES), Charge.of("b", plain)));
        assertThat(one.tryAcquire("a", TRIES).allowed()).isFalse();

        one.succeeded(last);

        assertThat(admitted(9, TRIES)).isEqualTo(5);
        assertThat(one.peek("b", plain).remaining()).isEqualTo(8);
    }

    @Test
    void aSuccessFillsABucketThatHasNoLock() {
        Limit noLock = Limit.of(5, 5, ofHours(1)).resetOnSuccess(true);
        admitted(3, noLock);
        one.succeeded(one.tryAcquire("a", noLock));
        assertThat(admitted(9, noLock)).isEqualTo(5);
    }

    @Test
    void refundingACallFromBeforeTheLockLiftsItAndGivesOnlyItsOwnToken() {
        Decision first = one.tryAcquire("a", TRIES);
        admitted(4, TRIES);
        one.refund(first);
        assertThat(admitted(9, TRIES)).isEqualTo(1);
    }

    @Test
    void nothingElseButAResetLiftsALock() {
        admitted(5, TRIES);
        Decision refused = one.tryAcquire("a", TRIES);
        one.succeeded(refused);
        one.refund(refused);
        one.succeeded(one.peek("a", TRIES));
        one.succeeded(one.tryAcquire("a", TRIES.shadow(true)));
        one.refund(Charge.of("a", TRIES, 5));
        assertThat(admitted(4, TRIES)).isZero();

        one.reset("a");
        clock.advance(ofSeconds(1));
        assertThat(admitted(9, TRIES)).isEqualTo(5);
    }

    @Test
    void aLockSharesItsBucketWithCallersThatKnowNoLocks() {
        Limit withoutLock = Limit.of(5, 5, ofMinutes(10));
        assertThat(admitted(3, withoutLock)).isEqualTo(3);
        assertThat(admitted(5, TRIES)).isEqualTo(2);
        assertThat(admitted(2, withoutLock)).isZero();
    }

    @Test
    void aShorterLockAppliesAtOnce() {
        Limit quick = Limit.of(1, 1, ofSeconds(1));
        admitted(1, quick.lockFor(ofHours(5)));
        assertThat(one.tryAcquire("a", quick.lockFor(ofMinutes(1))).retryAfter())
                .isEqualTo(ofMinutes(1));
        clock.advance(ofMinutes(1));
        assertThat(admitted(1, quick.lockFor(ofMinutes(1)))).isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "America/New_York,    DAY,   2061-03-13T00:00-05:00, PT23H",
        "America/New_York,    DAY,   2061-11-06T00:00-04:00, PT25H",
        "America/New_York,    HOUR,  2061-11-06T01:00-05:00, PT1H",
        "America/Havana,      DAY,   2061-03-13T01:00-04:00, PT23H",
        "Asia/Kathmandu,      HOUR,  2061-01-01T09:00+05:45, PT1H",
        "Europe/Berlin,       WEEK,  2061-03-21T00:00+01:00, PT167H",
        "Asia/Shanghai,       MONTH, 2064-02-01T00:00+08:00, P29D"
    })
    void aQuotaAdmitsExactlyItsCapacityInEachPeriod(String zone, CalendarPeriod period, String start, Duration length) {
        Limit quota = Limit.resetsEach(5, period);
        startNodes(zone);
        goTo(start);
        clock.advance(MICROSECOND.negated());
        assertThat(admitted(8, quota)).as("at the end of the period before").isEqualTo(5);

        clock.advance(MICROSECOND);
        assertThat(admitted(2, quota)).isEqualTo(2);
        assertThat(one.peek("a", quota).quotas().get(0).fullAfter()).isEqualTo(length);
        clock.advance(length.minus(MICROSECOND));
        assertThat(admitted(8, quota)).as("at the end of the period").isEqualTo(3);
        assertThat(one.tryAcquire("a", quota).retryAfter()).isEqualTo(MICROSECOND);

        clock.advance(MICROSECOND);
        assertThat(admitted(8, quota)).as("at the start of the next").isEqualTo(5);
    }

    @Test
    void aRememberedRefusalCountsDownToMidnight() {
        goTo("2061-06-01T18:00-04:00");
        admitted(8, DAILY);
        clock.advance(Duration.ofMillis(500));
        assertThat(one.tryAcquire("a", DAILY).retryAfter()).isEqualTo(ofHours(6).minusMillis(500));
    }

    @Test
    void aRefundAfterMidnightAddsNothingToTheNewDay() {
        goTo("2061-06-01T23:59:59-04:00");
        Decision yesterday = one.tryAcquire("a", DAILY);
        clock.advance(ofSeconds(1));
        Decision today = one.tryAcquire("a", DAILY);
        admitted(3, DAILY);

        one.refund(yesterday);
        assertThat(one.peek("a", DAILY).remaining()).isEqualTo(1);
        one.refund(today);
        one.refund(Charge.of("a", DAILY));
        assertThat(one.peek("a", DAILY).remaining()).isEqualTo(3);
        one.reset("a");
        assertThat(one.peek("a", DAILY).remaining()).isEqualTo(5);
    }

    @Test
    void aClockThatStepsBackAcrossMidnightStartsNoDayTwice() {
        goTo("2061-06-02T00:00:05-04:00");
        admitted(3, DAILY);
        clock.advance(ofSeconds(-10));
        assertThat(admitted(1, DAILY)).isOne();
        clock.advance(ofSeconds(20));
        assertThat(admitted(8, DAILY)).isOne();
    }

    @Test
    void aLockOutlastsMidnight() {
        Limit locking = DAILY.lockFor(ofHours(2));
        goTo("2061-06-01T23:00-04:00");
        admitted(5, locking);
        clock.advance(ofMinutes(90));
        assertThat(one.tryAcquire("a", locking).retryAfter()).isEqualTo(ofMinutes(30));
        clock.advance(ofMinutes(30));
        assertThat(admitted(8, locking)).isEqualTo(5);
    }

    @Test
    void aCallThatOneKindOfLimitRefusesCostsTheOthersNothingAndLocksNothing() {
        Limit lastTry = Limit.of(2, 2, ofHours(1)).lockFor(ofHours(1));
        Limit hot = Limit.of(200, 60_000, ofMinutes(1)).prefetch(true);
        List<Charge> call = List.of(
                Charge.of("lock", lastTry),
                Charge.of("hot", hot),
                Charge.of("day", DAILY, 3),
                Charge.of("plain", Limit.of(9, 9, ofHours(1))));
        goTo("2061-06-01T23:00-04:00");
        assertThat(one.tryAcquire(call).quotas()).extracting(Quota::charge).isEqualTo(call);

        assertThat(one.tryAcquire(call).retryAfter()).isEqualTo(ofHours(1));

        assertThat(call.stream()
                        .map(charge ->
                                one.peek(charge.key(), charge.limit()).quotas().get(0)))
                .allMatch(quota -> quota.lockedFor().equals(ZERO))
                .extracting(Quota::remaining)
                .containsExactly(1L, 199L, 2L, 8L);
    }

    @Test
    void aCallMayCarryTheMostChargesAllWithLocks() {
        List<Charge> call = IntStream.range(0, TokenBuckets.MOST_CHARGES)
                .mapToObj(i -> Charge.of("k" + i, TRIES, 5))
                .toList();
        one.succeeded(one.tryAcquire(call).orThrow());
        assertThat(other.tryAcquire(call).allowed()).isTrue();
    }

    /** In memory the node's clock is the only one, so there the two agree. */
    @ParameterizedTest
    @CsvSource({"PT2H", "P-40D", "P400D"})
    void theStoresClockDecidesWhichDayItIs(Duration nodeIsAheadBy) {
        goTo("2061-06-01T23:00-04:00");
        TokenBuckets wrong = store.node(clock)
                .redis()
                .map(redis -> node(
                        Backend.redis(redis, store.keyPrefix(), Clock.offset(clock, nodeIsAheadBy), Observer.NONE),
                        "America/New_York"))
                .orElse(one);
        admitted(4, DAILY);
        wrong.refund(wrong.tryAcquire("a", DAILY).orThrow());
        assertThat(wrong.tryAcquire("a", DAILY).remaining()).isZero();
        assertThat(wrong.tryAcquire("a", DAILY).retryAfter()).isEqualTo(ofHours(1));
    }
}
