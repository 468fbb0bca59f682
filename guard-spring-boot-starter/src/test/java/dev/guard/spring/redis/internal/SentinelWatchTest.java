package dev.guard.spring.redis.internal;

import static dev.guard.spring.redis.internal.Topology.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.Limit;
import dev.guard.spring.redis.internal.UnsteadyRedis.Loss;
import dev.guard.spring.redis.internal.UnsteadyRedis.Shape;
import dev.guard.testing.RedisServer;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SentinelWatchTest {
    private static final Limit ONE = Limit.of(1, 1, Duration.ofDays(1));

    /** Jedis and Redisson follow Sentinel by themselves. */
    static Stream<Client> clients() {
        return Matrix.allOr(Client.values(), Client.LETTUCE);
    }

    @ParameterizedTest
    @MethodSource("clients")
    void aNodeLeavesAnOldMasterThatStillTakesWritesEvenAfterItsSentinelRestarted(Client client) {
        try (UnsteadyRedis redis = new UnsteadyRedis(Shape.SENTINEL);
                Client.Started started = client.start(redis.topology())) {
            Node node = started.node(Duration.ofSeconds(20));
            RedisServer old = redis.master();
            redis.sentinel().restart();
            // Sentinel can now neither demote the old master nor close its connections.
            old.commands()
                    .aclSetuser(
                            "default",
                            new AclSetuserArgs()
                                    .removeCommand(CommandType.MULTI)
                                    .removeCommand(CommandType.SLAVEOF)
                                    .removeCommand(CommandType.CLIENT));

            redis.cause(Loss.PLANNED_FAILOVER);

            until(() -> {
                String key = UUID.randomUUID().toString();
                node.take(key, ONE);
                return !redis.master().commands().keys("*" + key + "*").isEmpty();
            });
            assertThat(old.commands().info("replication")).contains("role:master");
        }
    }
}
