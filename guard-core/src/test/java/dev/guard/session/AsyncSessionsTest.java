package dev.guard.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.session.internal.SessionPolicy;
import dev.guard.session.internal.StoredSessions;
import dev.guard.session.internal.TokenSettings;
import dev.guard.testing.Blocking;
import dev.guard.testing.HeldRunner;
import dev.guard.testing.TestStore;
import java.lang.reflect.Proxy;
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
        return Blocking.view(Sessions.class, AsyncSessions.class, AsyncSessions.of(node));
    }

    @Test
    @Timeout(value = 60, threadMode = ThreadMode.SEPARATE_THREAD)
    void aCallReturnsBeforeRedisAnswersAndItsEventIsPublishedOnAWorkerEvenIfItsCallerHasLeft() {
        try (TestStore store = TestStore.redis()) {
            HeldRunner redis = new HeldRunner(store.nodeInRealTime(Clock.systemUTC()));
            Queue<String> heard = new ConcurrentLinkedQueue<>();
            AsyncSessions sessions = AsyncSessions.of(new StoredSessions(
                    Backend.redis(redis, store.keyPrefix(), Clock.systemUTC(), Observer.NONE),
                    new SessionPolicy(Setup.LIFETIME, Duration.ZERO, 1, false, false),
                    new TokenSettings(List.of(Setup.SECRET), "", "", "", null, 10),
                    event -> heard.add(
                            event.type() + " on " + Thread.currentThread().getName())));

            assertThat(sessions.login(Login.of("ann")).cancel(true)).isTrue();
            redis.release();

            await().untilAsserted(() -> assertThat(heard).containsExactly("LOGIN on guard-session-events-1"));
        }
    }

    @Test
    void anApplicationsOwnSessionsAreCalledOnAWorker() {
        Queue<String> calls = new ConcurrentLinkedQueue<>();
        Sessions own = (Sessions) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Sessions.class}, (proxy, method, args) -> {
                    calls.add(method.getName() + " on " + Thread.currentThread().getName());
                    throw GuardException.of(Refusal.ACCOUNT_BANNED);
                });

        assertThatThrownBy(() -> viewOf(own).authenticate("token")).hasMessage("account_banned");
        assertThat(calls).containsExactly("authenticate on guard-sessions-1");
    }
}
