package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.spring.actuate.internal.GuardHealthAutoConfiguration;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.spring.internal.SetupException;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A Redis on which Guard cannot keep its promises is named at start-up. */
@ExtendWith(OutputCaptureExtension.class)
class ServerSetupTest {
    private static ApplicationContextRunner on(RedisServer redis) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        RedisAutoConfiguration.class,
                        SetupAutoConfiguration.class,
                        GuardStoreAutoConfiguration.class,
                        GuardHealthAutoConfiguration.class))
                .withPropertyValues(
                        "guard.redis.timeout=20s",
                        "spring.data.redis.host=" + redis.host(),
                        "spring.data.redis.port=" + redis.port());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rename-command EVALSHA ""                    | cannot run Guard's scripts | DOWN
            user default on nopass ~* +@all -@scripting  | NOPERM                     | DOWN
            user default on nopass ~* +@all -time        | ACL of the operations page | DOWN
            user default on nopass ~* +@all -zadd        | cannot run Guard's scripts | DOWN
            user default on nopass ~other:* +@all        | NOPERM                     | DOWN
            maxmemory 1gb;maxmemory-policy volatile-lru  | maxmemory-policy noeviction | UP
            replicaof 127.0.0.1 PORT;replica-read-only no | replica-read-only yes     | UP
            """)
    void itGetsOneWarningOrStopsAStrictApplication(
            String configuration, String message, String health, CapturedOutput log) {
        try (RedisServer redis = RedisServer.start(
                configuration.replace("PORT", "" + ServerProcess.freePort()).split(";", -1))) {
            on(redis).run(context -> {
                context.getBean(Backend.class);

                assertThat(log.getOut().lines().filter(line -> line.contains("WARN")))
                        .singleElement()
                        .asString()
                        .contains(message);
                assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                        .hasToString(health);
            });
            on(redis)
                    .withPropertyValues("guard.strict=true")
                    .run(context -> assertThatThrownBy(() -> context.getBean(Backend.class))
                            .rootCause()
                            .isInstanceOf(SetupException.class)
                            .hasMessageContaining(message));
            assertThat(redis.commands().dbsize()).isZero();
        }
    }

    @Test
    void healthFollowsAnAclThatChangesLater() {
        try (RedisServer redis = RedisServer.start()) {
            on(redis).withPropertyValues("guard.strict=true").run(context -> {
                Node node = new Node((RedisScriptRunner)
                        context.getBean(Backend.class).redis().orElseThrow());
                HealthIndicator health = context.getBean(HealthIndicator.class);

                redis.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.GET));
                assertThatThrownBy(() -> node.login("ann")).isInstanceOf(IllegalStateException.class);
                await().until(() -> health.health().getStatus().equals(Status.DOWN));
                assertThat(health.health().getDetails().get("problem"))
                        .asString()
                        .contains("cannot run Guard's scripts");

                redis.commands().aclSetuser("default", AclSetuserArgs.Builder.allCommands());
                await().until(() -> health.health().getStatus().equals(Status.UP));
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"auto, true", "' AUTO ', true", "false, true", "true, false", "True, false"})
    void theShardedSettingIsReadAsPeopleWriteIt(String value, boolean mixesKeys) {
        on(RedisServer.shared())
                .withPropertyValues("guard.redis.sharded=" + value)
                .run(context -> {
                    ScriptRunner runner = context.getBean(Backend.class).redis().orElseThrow();

                    assertThat(runner.groupOf("a").equals(runner.groupOf("b"))).isEqualTo(mixesKeys);
                });
    }
}
