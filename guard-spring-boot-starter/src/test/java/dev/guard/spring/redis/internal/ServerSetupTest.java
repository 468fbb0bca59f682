package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Setup;
import dev.guard.spring.actuate.internal.GuardHealthAutoConfiguration;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.spring.internal.SetupException;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.function.Function;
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
import org.springframework.context.support.GenericApplicationContext;

/** A Redis on which Guard cannot keep its promises stops start-up. */
@ExtendWith(OutputCaptureExtension.class)
class ServerSetupTest {
    private static final String EVICTING = "maxmemory 1gb;maxmemory-policy volatile-lru";
    private static final String WRITABLE_REPLICA = "replicaof 127.0.0.1 PORT;replica-read-only no";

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

    /** An application whose only feature is the one that this makes of the store. */
    private static ApplicationContextRunner with(RedisServer redis, Function<Backend, Object> feature) {
        return on(redis)
                .withInitializer(context -> ((GenericApplicationContext) context)
                        .registerBean("feature", Object.class, () -> feature.apply(context.getBean(Backend.class))));
    }

    private static RedisServer start(String configuration) {
        return RedisServer.start(
                configuration.replace("PORT", "" + ServerProcess.freePort()).split(";", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rename-command EVALSHA ""                    | cannot run Guard's scripts
            user default on nopass ~* +@all -@scripting  | NOPERM
            user default on nopass ~* +@all -time        | ACL of the operations page
            user default on nopass ~* +@all -zadd        | cannot run Guard's scripts
            user default on nopass ~other:* +@all        | NOPERM
            maxmemory 1gb;maxmemory-policy volatile-lru  | maxmemory-policy noeviction
            replicaof 127.0.0.1 PORT;replica-read-only no | replica-read-only yes
            """)
    void itStopsAnApplicationWithSessions(String configuration, String message) {
        try (RedisServer redis = start(configuration)) {
            with(redis, new Setup()::on)
                    .run(context -> assertThat(context)
                            .getFailure()
                            .isInstanceOf(SetupException.class)
                            .hasMessageContaining(message));
            assertThat(redis.commands().keys("*"))
                    .as("keys other than the journal's polls")
                    .allMatch(key -> key.startsWith("guard:sj:"));
        }
    }

    @Test
    void oneStartListsTheMistakesInTheSettingsAndInTheServer() {
        try (RedisServer redis = start(EVICTING + ";" + WRITABLE_REPLICA)) {
            with(redis, new Setup()::on)
                    .withPropertyValues("guard.redis.key-prefix={a}", "guard.redis.timeout=2m")
                    .run(context -> assertThat(context)
                            .getFailure()
                            .hasMessageContainingAll(
                                    "braces", "1ms and 1m", "allow-eviction=true", "replica-read-only"));
        }
    }

    @Test
    void evictionIsOneMistakeHoweverMuchIsKept() {
        try (RedisServer redis = start(EVICTING)) {
            with(redis, backend -> {
                        backend.mustKeep("locks");
                        return new Setup().on(backend);
                    })
                    .run(context -> assertThat(context).getFailure().message().containsOnlyOnce("allow-eviction"));
        }
    }

    @Test
    void aRedisThatEvictsServesPlainBucketsOrAnApplicationThatAllowsIt(CapturedOutput log) {
        try (RedisServer redis = start(EVICTING)) {
            with(redis, Limiter::new).run(context -> assertThat(context).hasNotFailed());
            with(redis, new Setup()::on)
                    .withPropertyValues("guard.redis.allow-eviction=true")
                    .run(context -> assertThat(context).hasNotFailed());
        }
        assertThat(log).doesNotContain("maxmemory-policy");
    }

    @Test
    void aLockOrAQuotaThatCodeBuildsIsJudgedAtItsFirstUse(CapturedOutput log) {
        Limit lock = Limit.of(5, 1, Duration.ofHours(1)).lockFor(Duration.ofMinutes(1));
        Limit quota = Limit.resetsEach(5, CalendarPeriod.DAY);
        try (RedisServer redis = start(EVICTING)) {
            with(redis, backend -> new Limiter(backend).tryAcquire("ann", quota))
                    .run(context -> assertThat(context).getFailure().hasMessageContaining("it drops quotas"));
            with(redis, Limiter::new).run(context -> {
                Limiter limiter = context.getBean("feature", Limiter.class);
                assertThat(limiter.tryAcquire("bob", lock).allowed()).isTrue();
                assertThat(limiter.tryAcquire("bob", lock).allowed()).isTrue();
            });
        }

        assertThat(log).containsOnlyOnce("it drops locks");
    }

    @Test
    void aRedisThatIsDownStopsNothingAndIsJudgedWhenItIsBack(CapturedOutput log) {
        try (RedisServer redis = start(EVICTING + ";" + WRITABLE_REPLICA)) {
            redis.kill();
            with(redis, new Setup()::on).run(context -> {
                Sessions sessions = context.getBean("feature", Sessions.class);
                HealthIndicator health = context.getBean(HealthIndicator.class);

                redis.restart();
                await().until(() -> health.health().toString().contains("replica that accepts writes"));
                assertThatThrownBy(() -> sessions.login(Login.of("ann"))).hasMessage("store_unavailable");

                redis.commands().replicaofNoOne();
                await().until(() -> health.health().getStatus().equals(Status.UP));
                await().ignoreExceptionsInstanceOf(GuardException.class)
                        .untilAsserted(() -> sessions.login(Login.of("ann")));
            });
        }
        assertThat(log).containsOnlyOnce("it drops sessions and bans");
    }

    @Test
    void healthFollowsAnAclThatChangesLater() {
        try (RedisServer redis = RedisServer.start()) {
            on(redis).run(context -> {
                Sessions sessions = new Setup().on(context.getBean(Backend.class));
                HealthIndicator health = context.getBean(HealthIndicator.class);

                redis.commands().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.GET));
                assertThatThrownBy(() -> sessions.login(Login.of("ann"))).isInstanceOf(IllegalStateException.class);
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
