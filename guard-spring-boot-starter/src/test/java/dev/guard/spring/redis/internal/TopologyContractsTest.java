package dev.guard.spring.redis.internal;

import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.guard.duplicates.internal.DuplicatesContract;
import dev.guard.gate.GatesContract;
import dev.guard.gate.WaitingRoomsContract;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.ratelimit.LockoutsAndQuotasContract;
import dev.guard.ratelimit.TokenBucketsContract;
import dev.guard.session.BackOfficeContract;
import dev.guard.session.SessionsContract;
import dev.guard.testing.TestStore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;

/** The contract suites on each topology and through each client. The matrix has every pair of the two. */
class TopologyContractsTest {
    @Nested
    @Tag("matrix")
    class LettuceWithAnAclUser extends EveryContract {
        LettuceWithAnAclUser() {
            super(Client.LETTUCE, Topology.restricted());
        }
    }

    @Nested
    class JedisWithAnAclUser extends EveryContract {
        JedisWithAnAclUser() {
            super(Client.JEDIS, Topology.restricted());
        }
    }

    @Nested
    @Tag("matrix")
    class RedissonWithAnAclUser extends EveryContract {
        RedissonWithAnAclUser() {
            super(Client.REDISSON, Topology.restricted());
        }
    }

    @Nested
    @Tag("matrix")
    class LettuceOnSentinel extends EveryContract {
        LettuceOnSentinel() {
            super(Client.LETTUCE, Topology.sentinel());
        }
    }

    @Nested
    @Tag("matrix")
    class JedisOnSentinel extends EveryContract {
        JedisOnSentinel() {
            super(Client.JEDIS, Topology.sentinel());
        }
    }

    @Nested
    @Tag("matrix")
    class RedissonOnSentinel extends EveryContract {
        RedissonOnSentinel() {
            super(Client.REDISSON, Topology.sentinel());
        }
    }

    @Nested
    class LettuceOnCluster extends EveryContract {
        LettuceOnCluster() {
            super(Client.LETTUCE, Topology.cluster());
        }

        @Nested
        class BackOfficesInEveryRun extends BackOfficeSuite {}
    }

    @Nested
    @Tag("matrix")
    class JedisOnCluster extends EveryContract {
        JedisOnCluster() {
            super(Client.JEDIS, Topology.cluster());
        }
    }

    @Nested
    @Tag("matrix")
    class RedissonOnCluster extends EveryContract {
        RedissonOnCluster() {
            super(Client.REDISSON, Topology.cluster());
        }
    }

    @Nested
    class JedisBehindNutcracker extends EveryContract {
        JedisBehindNutcracker() {
            super(Client.JEDIS, Topology.nutcracker());
        }

        @Nested
        class BackOfficesInEveryRun extends BackOfficeSuite {}
    }

    @Nested
    class LettuceBehindAOneSlotProxy extends EveryContract {
        LettuceBehindAOneSlotProxy() {
            super(Client.LETTUCE, Topology.oneSlotProxy());
        }
    }

    @Nested
    @Tag("matrix")
    class JedisBehindAOneSlotProxy extends EveryContract {
        JedisBehindAOneSlotProxy() {
            super(Client.JEDIS, Topology.oneSlotProxy());
        }
    }

    @Nested
    @Tag("matrix")
    class RedissonBehindAOneSlotProxy extends EveryContract {
        RedissonBehindAOneSlotProxy() {
            super(Client.REDISSON, Topology.oneSlotProxy());
        }
    }

    @TestInstance(PER_CLASS)
    abstract static class EveryContract {
        private final Topology topology;
        private final Client.Started client;
        private final RedisTransport transport;

        EveryContract(Client client, Topology topology) {
            this.topology = topology;
            this.client = client.start(topology);
            this.transport = this.client.transport();
        }

        @AfterAll
        void stop() {
            client.close();
            topology.close();
        }

        abstract class BackOfficeSuite extends BackOfficeContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        @Tag("matrix")
        class BackOffices extends BackOfficeSuite {}

        @Nested
        class Logins extends SessionsContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        class Limits extends TokenBucketsContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        class Lockouts extends LockoutsAndQuotasContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        class DoubleSubmits extends DuplicatesContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        class Lines extends WaitingRoomsContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }

        @Nested
        class Sales extends GatesContract {
            @Override
            protected TestStore newStore() {
                return TestStore.on(transport);
            }
        }
    }
}
