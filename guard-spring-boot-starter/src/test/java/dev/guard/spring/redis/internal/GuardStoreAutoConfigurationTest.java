package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.startup.SetupChecksAutoConfiguration;
import dev.guard.spring.redis.GuardRedis;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class GuardStoreAutoConfigurationTest {
    private static final Script COUNT = Script.load(GuardStoreAutoConfigurationTest.class, "count.lua");
    private static final RedisServer redis = RedisServer.shared();

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    SetupAutoConfiguration.class,
                    SetupChecksAutoConfiguration.class,
                    GuardStoreAutoConfiguration.class))
            .withPropertyValues("guard.redis.timeout=20s");

    record Feature(Backend backend) {}

    static class TwoFactories {
        @Bean
        @Primary
        LettuceConnectionFactory cache() {
            return new LettuceConnectionFactory("127.0.0.1", ServerProcess.freePort());
        }

        @Bean
        @GuardRedis
        LettuceConnectionFactory guardRedis() {
            return new LettuceConnectionFactory(redis.host(), redis.port());
        }
    }

    private static void assertReachesRedis(ApplicationContext context, String key) {
        context.getBean(Backend.class).redis().orElseThrow().run(COUNT, List.of(key), List.of());
        assertThat(redis.commands().getdel(key)).isEqualTo("1");
    }

    private static void assertRefusesToStart(ApplicationContextRunner runner, String advice) {
        runner.withBean(Feature.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .isInstanceOf(SetupException.class)
                        .hasMessageContaining(advice));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "MEMORY", " Memory "})
    void theMemoryStoreNeedsNoRedis(String spelling) {
        runner.withPropertyValues("guard.store=" + spelling)
                .run(context ->
                        assertThat(context.getBean(Backend.class).redis()).isEmpty());
    }

    @Test
    void withoutRedisThereIsNoSilentFallbackToMemory() {
        assertRefusesToStart(runner, "guard.store=memory");
    }

    @ParameterizedTest
    @CsvSource({
        "guard.redis.key-prefix={app}:, Remove the braces",
        "guard.redis.timeout=0s, between 1ms and 1m",
        "guard.redis.timeout=5, no unit"
    })
    void aSettingThatCannotWorkIsNamed(String setting, String advice) {
        assertRefusesToStart(runner.withPropertyValues(setting), advice);
    }

    @Test
    void guardFollowsBootsConnectionAndLeavesItsSettingsAlone() {
        runner.withConfiguration(AutoConfigurations.of(RedisAutoConfiguration.class))
                .withPropertyValues("spring.data.redis.url=redis://" + redis.host() + ":" + redis.port())
                .run(context -> {
                    assertReachesRedis(context, "boot");
                    assertThat(context.getBean(LettuceConnectionFactory.class).getTimeout())
                            .isEqualTo(60_000);
                });
    }

    @Test
    void theQualifierPicksOneOfSeveralFactoriesEvenOverThePrimary() {
        runner.withUserConfiguration(TwoFactories.class).run(context -> assertReachesRedis(context, "qualified"));
    }

    @Test
    void severalFactoriesAndNoQualifierAskForOne() {
        assertRefusesToStart(
                runner.withBean(
                                "a",
                                LettuceConnectionFactory.class,
                                () -> new LettuceConnectionFactory(redis.host(), redis.port()))
                        .withBean(
                                "b",
                                LettuceConnectionFactory.class,
                                () -> new LettuceConnectionFactory(redis.host(), redis.port())),
                "@GuardRedis");
    }

    @Test
    void aPlainLettuceFactoryGetsTheAsynchronousPath() {
        try (RedisTransport transport = RedisLink.transportFor(
                new LettuceConnectionFactory(redis.host(), redis.port()), Duration.ofSeconds(1))) {
            assertThat(transport).isInstanceOf(LettuceTransport.class);
        }
    }

    @Test
    void aStaticListOfMasterAndReplicasIsReachedThroughTheFactoryItself() {
        var addresses = new RedisStaticMasterReplicaConfiguration(redis.host(), redis.port());
        runner.withBean(LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(addresses))
                .run(context -> assertReachesRedis(context, "static"));
    }
}
