package dev.guard.spring.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import dev.guard.spring.session.internal.config.GuardSessionAutoConfiguration;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;

class TwoApplicationsTest {
    private static ApplicationContextRunner application(String name, String secret) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        RedisAutoConfiguration.class,
                        SetupAutoConfiguration.class,
                        GuardStoreAutoConfiguration.class,
                        GuardSessionAutoConfiguration.class))
                .withPropertyValues(
                        "spring.application.name=" + name,
                        "spring.data.redis.host=" + RedisServer.shared().host(),
                        "spring.data.redis.port=" + RedisServer.shared().port(),
                        "guard.redis.timeout=20s",
                        "guard.redis.key-prefix=two-applications:",
                        "guard.auth.secret=" + secret.repeat(32));
    }

    private static void assertStarts(ApplicationContextRunner application) {
        application.run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void onlyAStrangerWithNoRealmIsStopped() {
        assertStarts(application("shop", "a"));
        assertStarts(application("orders", "a"));

        application("blog", "b")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("'orders'", "guard.auth.realm", "two-applications:sn"));

        assertStarts(application("blog", "b").withPropertyValues("guard.auth.realm=blog"));
        assertStarts(application("", "b"));
        assertStarts(application("shop", "c"));
        assertStarts(application("tickets", "c"));
    }

    @Test
    void aBadSecretIsNeitherCalledAStrangersNorRecorded() {
        String own = "guard.redis.key-prefix=bad-secret:";
        assertStarts(application("shop", "a").withPropertyValues(own));

        for (String name : List.of("orders", "shop")) {
            application(name, "")
                    .withPropertyValues(own)
                    .run(context -> assertThat(context)
                            .getFailure()
                            .hasMessageContaining("guard.auth.secret has no value")
                            .hasMessageNotContaining("realm"));
        }

        assertStarts(application("orders", "a").withPropertyValues(own));
    }

    @Test
    void aStartThatFailsLaterIsNotRecorded() {
        String prefix = "guard.redis.key-prefix=failed-start:";
        application("blog", "b")
                .withPropertyValues(prefix)
                .withBean(SetupCheck.class, () -> () -> {
                    throw new SetupException("A typo.", "Correct it.");
                })
                .run(context -> assertThat(context).getFailure().hasMessageContaining("A typo"));
        application("blog", "b")
                .withPropertyValues(prefix)
                .withBean(PortInUse.class)
                .run(context -> assertThat(context).hasFailed());

        assertStarts(application("shop", "a").withPropertyValues(prefix));
    }

    static class PortInUse implements SmartLifecycle {
        @Override
        public void start() {
            throw new IllegalStateException("The port is in use");
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }
    }

    /** These are inner classes, so that no other test's search for its configuration finds them. */
    @SpringBootConfiguration(proxyBeanMethods = false)
    @SuppressWarnings("ClassCanBeStatic")
    class Shop {}

    @SpringBootConfiguration(proxyBeanMethods = false)
    @SuppressWarnings("ClassCanBeStatic")
    class Blog {}

    @Test
    void anApplicationWithNoNameIsKnownByItsMainClass() {
        String prefix = "guard.redis.key-prefix=no-names:";
        assertStarts(application("", "a").withPropertyValues(prefix).withBean(Shop.class, Shop::new));
        assertStarts(application("", "c").withPropertyValues(prefix).withBean(Shop.class, Shop::new));

        application("", "b")
                .withPropertyValues(prefix)
                .withBean(Blog.class, Blog::new)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(Shop.class.getName(), "logs its users out and lifts its bans"));
    }

    @Test
    void aRedisThatIsDownStopsNothing() {
        assertStarts(application("blog", "b").withPropertyValues("spring.data.redis.port=" + ServerProcess.freePort()));
    }
}
