package dev.guard.spring.actuate.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class HealthTest {
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    private final ApplicationContextRunner runner = new ApplicationContextRunner().withConfiguration(WebApp.guard());

    @RestController
    static class Search {
        @GetMapping("/search")
        @RateLimiter(capacity = 1000, rate = 1000)
        void search() {}
    }

    @Test
    void healthAndTheFailureMeterFollowRedisDownAndUp() {
        try (RedisServer redis = RedisServer.start();
                WebApp app = Actuator.app(Search.class)
                        .withRedis(redis, "health:")
                        .with("guard.redis.timeout=1s")
                        .start()) {
            awaitHealth(app, "UP");

            redis.kill();
            awaitHealth(app, "DOWN");
            assertThat(app.bean(MeterRegistry.class)
                            .get("guard.store.calls")
                            .tags("store", "redis", "outcome", "failure")
                            .timer()
                            .count())
                    .isPositive();

            redis.restart();
            awaitHealth(app, "UP");
        }
    }

    private static void awaitHealth(WebApp app, String status) {
        await().atMost(MAX_WAIT).untilAsserted(() -> {
            app.http().get("/search");
            JsonNode guard = app.http().get("/actuator/health").json().at("/components/guard");
            assertThat(guard.path("status").asText()).isEqualTo(status);
            assertThat(guard.at("/details/store").asText()).isEqualTo("redis");
        });
    }

    @ParameterizedTest
    @CsvSource({Actuator.SECRET + ", memory", "unrelated=true, unused"})
    void anApplicationThatNeedsNoRedisIsUp(String property, String store) {
        runner.withPropertyValues("guard.store=memory", property)
                .run(context -> assertThat(
                                context.getBean(HealthIndicator.class).health())
                        .isEqualTo(
                                Health.up().withDetails(Map.of("store", store)).build()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"management.health.guard.enabled=false", "management.health.defaults.enabled=false"})
    void bootsSwitchesTurnItOff(String property) {
        runner.withPropertyValues(property)
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(HealthIndicator.class));
    }
}
