package dev.guard.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.testing.Blocking;
import dev.guard.testing.HeldRunner;
import dev.guard.testing.TestStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;

class AsyncTokenBucketsTest extends TokenBucketsContract {
    private static final Limit ONE = Limit.of(1, 1, Duration.ofDays(1));

    @Override
    protected TestStore newStore() {
        return TestStore.redis();
    }

    @Override
    protected TokenBuckets viewOf(TokenBuckets node) {
        return Blocking.view(TokenBuckets.class, AsyncTokenBuckets.class, ((Limiter) node).async());
    }

    @Test
    @Timeout(value = 60, threadMode = ThreadMode.SEPARATE_THREAD)
    void aRefusedCallGivesBackWhatItTookOnAnotherShardEvenIfItsCallerHasLeft() {
        try (TestStore store = TestStore.redis()) {
            Backend node = store.nodeInRealTime(Clock.systemUTC());
            TokenBuckets other = new Limiter(node);
            other.tryAcquire("empty", ONE).orThrow();
            HeldRunner redis = new HeldRunner(node);
            AsyncTokenBuckets buckets =
                    new Limiter(Backend.redis(redis, store.keyPrefix(), Clock.systemUTC(), Observer.NONE)).async();

            CompletableFuture<Decision> call =
                    buckets.tryAcquire(List.of(Charge.of("full", ONE), Charge.of("empty", ONE)));
            await().until(() -> other.peek("full", ONE).remaining() == 0);
            assertThat(call.cancel(true)).isTrue();
            redis.release();

            await().until(() -> other.peek("full", ONE).remaining() == 1);
        }
    }
}
