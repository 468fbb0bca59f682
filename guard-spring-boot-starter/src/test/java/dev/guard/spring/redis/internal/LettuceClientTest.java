package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Guard reads a private field of Spring Data Redis. This fails if a new version changes that field. */
class LettuceClientTest {
    static Stream<RedisConfiguration> configurations() {
        return Stream.of(
                new RedisStandaloneConfiguration("127.0.0.1", 1),
                new RedisSocketConfiguration("redis.sock"),
                new RedisSentinelConfiguration().master("main").sentinel("127.0.0.1", 1),
                new RedisClusterConfiguration(List.of("127.0.0.1:1")),
                new RedisStaticMasterReplicaConfiguration("127.0.0.1", 1));
    }

    @ParameterizedTest
    @MethodSource("configurations")
    void guardFindsEveryKindOfConfigurationInAFactory(RedisConfiguration given) {
        assertThat(LettuceClient.addressesOf(new LettuceConnectionFactory(given)))
                .isSameAs(given);
    }
}
