package dev.guard.session;

import dev.guard.session.internal.StoredSessions;
import dev.guard.testing.Blocking;
import dev.guard.testing.TestStore;
import org.junit.jupiter.api.Nested;

/** The contract on the stores that the core can start. The starter runs it on Cluster and behind proxies. */
class BackOfficeTest {
    @Nested
    class InMemory extends BackOfficeContract {
        @Override
        protected TestStore newStore() {
            return TestStore.memory();
        }
    }

    @Nested
    class OnRedis extends BackOfficeContract {
        @Override
        protected TestStore newStore() {
            return TestStore.redis();
        }

        @Override
        protected int pagedSessions() {
            return Boolean.getBoolean("guard.matrix") ? 100_000 : 1_600;
        }
    }

    @Nested
    class WithoutBlocking extends BackOfficeContract {
        @Override
        protected TestStore newStore() {
            return TestStore.redis();
        }

        @Override
        protected Sessions viewOf(Sessions node) {
            return Blocking.view(Sessions.class, AsyncSessions.class, ((StoredSessions) node).async());
        }
    }
}
