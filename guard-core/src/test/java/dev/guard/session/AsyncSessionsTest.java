package dev.guard.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.session.internal.AccountSettings;
import dev.guard.session.internal.SessionPolicy;
import dev.guard.session.internal.StoredSessions;
import dev.guard.session.internal.TokenSettings;
import dev.guard.testing.Blocking;
import dev.guard.testing.HeldRunner;
import dev.guard.testing.TestStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;

class AsyncSessionsTest extends SessionsContract {

    @Override
    protected TestStore newStore() {
        return TestStore.redis();
    }

    @Override
    protected Sessions viewOf(Sessions node) {
        return Blocking.view(Sessions.class, AsyncSessions.class, ((StoredSessions) node).async());
    }

    @Test
    @Timeout(value = 60, threadMode = ThreadMode.SEPARATE_THREAD)
    void aCallReturnsBeforeRedisAnswersAndItsEventIsPublishedOnAWorkerEvenIfItsCallerHasLeft() {
        try (TestStore store = TestStore.redis()) {
            HeldRunner redis = new HeldRunner(store.nodeInRealTime(Clock.systemUTC()));
            Queue<String> heard = new ConcurrentLinkedQueue<>();
            AsyncSessions sessions = StoredSessions.of(
                            Backend.redis(redis, store.keyPrefix(), Clock.systemUTC(), Observer.NONE),
                            List.of(new AccountSettings(
                                    Sessions.DEFAULT_ACCOUNT,
                                    new SessionPolicy(Setup.LIFETIME, Duration.ZERO, 1, false, false, true, 1),
                                    new TokenSettings(List.of(Setup.SECRET), "", "", "", null, 10))),
                            event -> heard.add(event.type() + " on "
                                    + Thread.currentThread().getName()))
                    .async();

            assertThat(sessions.login(Login.of("ann")).cancel(true)).isTrue();
            redis.release();

            await().untilAsserted(() -> assertThat(heard).containsExactly("LOGIN on guard-session-events-1"));
        }
    }
}
