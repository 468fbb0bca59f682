package dev.guard.ratelimit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.ManualClock;
import dev.guard.testing.TestStore;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Three applications on one Redis, two of them with a realm. */
class RealmsTest {
    private static final Limit HOURLY = Limit.of(5, 5, ofHours(1));
    private static final Limit LOCKING = HOURLY.lockFor(ofHours(2));

    private final TestStore store = TestStore.redis();
    private final ManualClock clock = new ManualClock();
    private final TokenBuckets unnamed = in("");
    private final TokenBuckets shop = in("shop");
    private final TokenBuckets forum = in("论坛 {1}");

    private TokenBuckets in(String realm) {
        return new Limiter(store.node(clock), null, 100, ZoneOffset.UTC, realm);
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    /** Release 0.2.0 stored a limit on failures as these are stored. */
    static Stream<Limit> limits() {
        return Stream.of(HOURLY, LOCKING, Limit.resetsEach(5, CalendarPeriod.MONTH));
    }

    private static void fail(int times, TokenBuckets application, Limit limit) {
        IntStream.range(0, times)
                .forEach(i -> application.tryAcquire("ann", limit).orThrow());
    }

    private List<Long> triesLeft(Limit limit) {
        return Stream.of(unnamed, shop, forum)
                .map(application -> application.peek("ann", limit).remaining())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("limits")
    void failuresSuccessesAndResetsStayInTheirRealm(Limit plain) {
        Limit tries = plain.resetOnSuccess(true);
        fail(5, unnamed, tries);
        fail(3, shop, tries);
        fail(1, forum, tries);
        assertThat(triesLeft(tries)).containsExactly(0L, 2L, 4L);

        forum.succeeded(forum.tryAcquire("ann", tries));
        assertThat(triesLeft(tries)).containsExactly(0L, 2L, 5L);
        fail(1, forum, tries);
        shop.reset("ann");
        assertThat(triesLeft(tries)).containsExactly(0L, 5L, 4L);
        unnamed.reset("ann");
        assertThat(triesLeft(tries)).containsExactly(5L, 5L, 4L);
    }

    @Test
    void failuresWithPrefetchStayInTheirRealmToo() {
        Limit tries = HOURLY.failuresOnly(true).prefetch(true);
        fail(2, shop, tries);
        shop.succeeded(shop.tryAcquire("ann", tries));
        assertThat(triesLeft(tries)).containsExactly(5L, 3L, 5L);
    }

    @ParameterizedTest
    @MethodSource("limits")
    void allRealmsShareAnyOtherLimit(Limit plain) {
        fail(2, shop, plain);
        assertThat(triesLeft(plain)).containsOnly(3L);
        forum.reset("ann");
        assertThat(triesLeft(plain)).containsOnly(5L);
    }

    @ParameterizedTest
    @MethodSource("limits")
    void eachRealmGoesOnFromTheFailuresThatAllOnceShared(Limit plain) {
        Limit tries = plain.resetOnSuccess(true);
        fail(3, unnamed, plain);

        fail(1, shop, tries);
        assertThat(triesLeft(tries)).containsExactly(2L, 1L, 2L);
        shop.succeeded(shop.tryAcquire("ann", tries));
        assertThat(triesLeft(tries)).containsExactly(2L, 5L, 2L);
    }

    @Test
    void aLockThatAllOnceSharedHoldsInEachRealmUntilItEndsOrIsReset() {
        Limit tries = LOCKING.failuresOnly(true);
        fail(5, unnamed, LOCKING);
        clock.advance(ofMinutes(90));

        assertThat(Stream.of(unnamed, shop, forum))
                .map(application -> application.tryAcquire("ann", tries).retryAfter())
                .containsOnly(ofMinutes(30));
        shop.reset("ann");
        assertThat(shop.tryAcquire("ann", tries).allowed()).isTrue();
        assertThat(forum.peek("ann", tries).allowed()).isFalse();
        clock.advance(ofMinutes(30));
        assertThat(forum.peek("ann", tries).remaining()).isEqualTo(5);
    }
}
