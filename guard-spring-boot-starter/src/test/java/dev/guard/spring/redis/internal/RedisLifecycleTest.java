package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Script;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.web.context.WebServerGracefulShutdownLifecycle;
import org.springframework.context.SmartLifecycle;

class RedisLifecycleTest {
    private static final Script COUNT = Script.load(RedisLifecycleTest.class, "count.lua");

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    RedisAutoConfiguration.class, SetupAutoConfiguration.class, GuardStoreAutoConfiguration.class))
            .withPropertyValues("guard.redis.timeout=20s");

    /** Uses Redis at each step of its life, and stops when a web server drains. */
    static class User implements InitializingBean, SmartLifecycle, DisposableBean {
        final List<String> outcomes = new ArrayList<>();
        private final Backend backend;
        private boolean running;

        User(Backend backend) {
            this.backend = backend;
        }

        String call() {
            return Race.outcome(() -> backend.redis().orElseThrow().run(COUNT, List.of("guard:life"), List.of()));
        }

        @Override
        public void afterPropertiesSet() {
            outcomes.add("create " + call());
        }

        @Override
        public void start() {
            running = outcomes.add("start " + call());
        }

        @Override
        public void stop() {
            running = false;
            outcomes.add("stop " + call());
        }

        @Override
        public void destroy() {
            outcomes.add("destroy " + call());
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return WebServerGracefulShutdownLifecycle.SMART_LIFECYCLE_PHASE;
        }
    }

    private ApplicationContextRunner on(RedisServer redis) {
        return runner.withPropertyValues(
                        "spring.data.redis.host=" + redis.host(), "spring.data.redis.port=" + redis.port())
                .withBean(User.class);
    }

    private static Set<Thread> guardsThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("guard-redis-"))
                .collect(Collectors.toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"lettuce", "jedis"})
    void stoppingTheContextClosesTheConnectionAndStartingItOpensItAgain(String client) {
        Set<Thread> others = guardsThreads();
        try (RedisServer redis = RedisServer.start()) {
            on(redis)
                    .withPropertyValues("spring.data.redis.client-type=" + client)
                    .run(context -> {
                        User user = context.getBean(User.class);

                        context.stop();
                        await().until(() ->
                                redis.commands().clientList().lines().count() == 1);
                        await().until(() -> others.containsAll(guardsThreads()));
                        assertThat(user.call()).isEqualTo("store_unavailable");
                        assertThat(context.getBean(RedisLink.class).problem()).isPresent();
                        context.start();

                        assertThat(user.outcomes).containsExactly("create ok", "start ok", "stop ok", "start ok");
                    });
        }
    }

    @Test
    void aBeanCanUseGuardWhileItIsDestroyed() {
        List<User> users = new ArrayList<>();

        on(RedisServer.shared()).run(context -> users.add(context.getBean(User.class)));

        assertThat(users.get(0).outcomes).endsWith("stop ok", "destroy ok");
    }

    @Test
    void anApplicationThatUsesNoFeatureDoesNotConnect() {
        runner.run(context -> {
            context.stop();
            context.start();

            assertThat(context.getBeanFactory().containsSingleton("guardRedisLink"))
                    .isFalse();
        });
    }
}
