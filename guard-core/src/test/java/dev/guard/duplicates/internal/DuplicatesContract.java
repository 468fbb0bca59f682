package dev.guard.duplicates.internal;

import static dev.guard.internal.redis.ScriptRunner.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.duplicates.internal.Duplicates.Rule;
import dev.guard.internal.redis.Backend;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@link Duplicates} does on every store. On Redis, two nodes take part. */
public abstract class DuplicatesContract {
    private static final Rule RULE = new Rule("submit", ofSeconds(5), OnStoreFailure.DENY);

    private final ManualClock clock = new ManualClock();
    private TestStore store;
    private Backend backend;
    private Duplicates one;
    private Duplicates other;

    protected abstract TestStore newStore();

    @BeforeEach
    void openStore() {
        store = newStore();
        backend = store.node(clock);
        one = new Duplicates(backend, 100);
        other = backend.redis().isEmpty() ? one : new Duplicates(backend, 100);
    }

    @AfterEach
    void closeStore() {
        backend.clear();
        store.close();
    }

    private static String outcome(Duplicates node, String key) {
        return Race.outcome(() -> await(node.begin(key, RULE)));
    }

    @Test
    void ofSixtyFourParallelCallsOneRuns() {
        assertThat(Race.of(64, i -> outcome(i % 2 == 0 ? one : other, "a")))
                .containsOnlyOnce("ok")
                .containsOnly("ok", "duplicate_request");
        assertThat(outcome(other, "b")).isEqualTo("ok");
    }

    @Test
    void theWindowBeginsWhenTheCallHasSucceededAndRefusalsDoNotLengthenIt() {
        Lease lease = await(one.begin("a", RULE));
        clock.advance(ofSeconds(8));
        await(lease.keep());

        clock.advance(ofMillis(4999));
        assertThat(outcome(other, "a")).isEqualTo("duplicate_request");
        clock.advance(ofMillis(1));
        assertThat(outcome(other, "a")).isEqualTo("ok");
    }

    @Test
    void aFailedCallMayBeRepeatedAtOnceAndOnlyItsFirstEndingCounts() {
        Lease failed = await(one.begin("a", RULE));
        await(failed.release());
        await(failed.keep());

        Lease succeeded = await(other.begin("a", RULE));
        await(succeeded.keep());
        await(succeeded.release());
        assertThat(outcome(one, "a")).isEqualTo("duplicate_request");
    }

    @Test
    void withNoWindowOnlyARunningCallHasDuplicates() {
        Lease lease = await(one.begin("a", new Rule("submit", Duration.ZERO, OnStoreFailure.DENY)));
        assertThat(outcome(other, "a")).isEqualTo("duplicate_request");
        await(lease.keep());
        assertThat(outcome(other, "a")).isEqualTo("ok");
    }

    @Test
    void aResultThatNeverEndsCountsAsASuccessAfterTenMinutes() {
        Lease lease = await(one.begin("a", RULE));
        lease.awaitResult();
        clock.advance(ofMinutes(10));
        backend.timeSkipped(ofMinutes(10));
        await(lease.release());

        assertThat(outcome(other, "a")).isEqualTo("duplicate_request");
        clock.advance(ofSeconds(5));
        assertThat(outcome(other, "a")).isEqualTo("ok");
    }
}
