package dev.guard.duplicates.internal;

import static dev.guard.internal.redis.ScriptRunner.await;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.GuardException;
import dev.guard.duplicates.internal.Duplicates.Rule;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DuplicatesTest {
    @Nested
    class InMemory extends DuplicatesContract {
        @Override
        protected TestStore newStore() {
            return TestStore.memory();
        }
    }

    @Nested
    class OnRedis extends DuplicatesContract {
        @Override
        protected TestStore newStore() {
            return TestStore.redis();
        }
    }

    /** Two nodes on a real Redis, of which the first can be cut off. */
    @Nested
    class UnderFaults {
        private static final Rule RULE = new Rule("submit", ofSeconds(5), OnStoreFailure.LOCAL);

        private final ManualClock clock = new ManualClock();
        private final TestStore store = TestStore.redis();
        private final Backend healthy = store.node(clock);
        private final ScriptRunner redis = healthy.redis().orElseThrow();
        private final AtomicInteger answers = new AtomicInteger();
        private volatile boolean down;
        private volatile boolean losesTheNextAnswer;
        private final Backend faulty = Backend.redis(
                (script, keys, args) -> {
                    if (losesTheNextAnswer) {
                        losesTheNextAnswer = false;
                        redis.run(script, keys, args);
                    } else if (!down) {
                        return redis.submit(script, keys, args)
                                .whenComplete((reply, failure) -> answers.incrementAndGet());
                    }
                    return CompletableFuture.failedFuture(GuardException.unavailable(null));
                },
                store.keyPrefix(),
                clock,
                Observer.NONE);
        private final Duplicates first = new Duplicates(faulty, 100);
        private final Duplicates second = new Duplicates(healthy, 100);

        @AfterEach
        void closeStore() {
            faulty.clear();
            healthy.clear();
            store.close();
        }

        private static String outcome(Duplicates node, OnStoreFailure policy) {
            return Race.outcome(() -> await(node.begin("a", new Rule("submit", ofSeconds(5), policy))));
        }

        @Test
        void aSlowCallsLeaseIsRenewedWithNobodyAsking() {
            await(first.begin("a", RULE));
            clock.advance(ofSeconds(9));
            Awaitility.await().atMost(ofSeconds(30)).until(() -> answers.get() > 1);
            clock.advance(ofSeconds(9));

            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("duplicate_request");
        }

        @Test
        void aDeadNodesLeaseLapsesAndItsLateFailureFreesNobodyElses() {
            Lease lost = await(first.begin("a", RULE));
            down = true;
            clock.advance(ofSeconds(10));
            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("ok");

            down = false;
            await(lost.release());
            assertThat(outcome(first, OnStoreFailure.DENY)).isEqualTo("duplicate_request");
        }

        @ParameterizedTest
        @CsvSource({"LOCAL, ok, duplicate_request", "ALLOW, ok, ok", "DENY, store_unavailable, store_unavailable"})
        void anOutageFollowsThePolicy(OnStoreFailure policy, String once, String again) {
            down = true;
            assertThat(List.of(outcome(first, policy), outcome(first, policy))).containsExactly(once, again);
        }

        @Test
        void inAnOutageANodeRemembersTheCallsThatRedisAdmitted() {
            await(await(first.begin("a", RULE)).keep());
            down = true;
            assertThat(outcome(first, OnStoreFailure.LOCAL)).isEqualTo("duplicate_request");
        }

        @Test
        void aCallThatBeganInAnOutageTellsRedisOfItsSuccess() {
            down = true;
            Lease lease = await(first.begin("a", RULE));
            down = false;
            await(lease.keep());
            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("duplicate_request");
        }

        @Test
        void aSuccessThatRedisMissedGetsItsWindowOnceRedisIsBack() {
            Lease lease = await(first.begin("a", new Rule("submit", ofSeconds(60), OnStoreFailure.DENY)));
            down = true;
            await(lease.keep());
            clock.advance(ofSeconds(20));
            int before = answers.get();

            down = false;
            faulty.timeSkipped(ofSeconds(20));
            Awaitility.await().until(() -> answers.get() > before);

            clock.advance(ofSeconds(39));
            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("duplicate_request");
            clock.advance(ofSeconds(1));
            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("ok");
        }

        @Test
        void aCallThatWasDeniedAfterALostAnswerMayBeRepeated() {
            losesTheNextAnswer = true;
            assertThat(outcome(first, OnStoreFailure.DENY)).isEqualTo("store_unavailable");
            Awaitility.await().until(() -> answers.get() == 1);
            assertThat(outcome(second, OnStoreFailure.DENY)).isEqualTo("ok");
        }

        /** Only Redis lets a lease lapse, so the history renews each one as a living node would. */
        @ParameterizedTest(name = "seed {0}")
        @ValueSource(ints = {1, 2, 3})
        void luaAndMemoryAnswerARandomHistoryAlike(int seed) {
            Random random = new Random(seed);
            LeaseStore lua = new RedisLeases(redis, store.keyPrefix());
            LeaseStore memory = new MemoryLeases(clock, 100);
            String running = "";
            for (int step = 0; step < 300; step++) {
                String owner = "owner" + random.nextInt(3);
                if (random.nextBoolean()) {
                    boolean held = await(memory.hold("a", owner));
                    assertThat(await(lua.hold("a", owner)))
                            .as("seed %d, step %d", seed, step)
                            .isEqualTo(held);
                    running = held ? owner : running;
                } else {
                    Duration keep = ofSeconds(2L * random.nextInt(4));
                    await(memory.end("a", owner, keep));
                    await(lua.end("a", owner, keep));
                    running = running.equals(owner) ? "" : running;
                }
                clock.advance(ofSeconds(random.nextInt(3)));
                assertThat(running.isEmpty() || await(lua.hold("a", running))).isTrue();
            }
        }
    }
}
