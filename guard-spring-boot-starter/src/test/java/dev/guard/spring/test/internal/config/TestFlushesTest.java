package dev.guard.spring.test.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(
        classes = {TestFlushesTest.Application.class, SliceImports.class},
        properties = {
            "guard.auth.secret=a-secret-for-tests-that-is-long-enough-0123456789",
            "guard.redis.key-prefix=flushes:",
            "guard.redis.timeout=20s"
        })
@DirtiesContext
class TestFlushesTest {
    @ImportAutoConfiguration(RedisAutoConfiguration.class)
    static class Application {}

    @DynamicPropertySource
    static void redis(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.host", RedisServer.shared()::host);
        properties.add("spring.data.redis.port", RedisServer.shared()::port);
    }

    @Test
    void aTestThatEmptiesRedisStartsAfresh(@Autowired Sessions sessions) {
        var redis = RedisServer.shared().commands();
        sessions.ban("ann", Duration.ofHours(1));
        assertThat(sessions.bannedUntil("ann")).isPresent();

        redis.del(redis.keys("flushes:*").toArray(String[]::new));

        assertThat(sessions.bannedUntil("ann")).isEmpty();
        assertThat(sessions.authenticate(sessions.login(Login.of("ann")).accessToken())
                        .id())
                .isEqualTo("ann");
    }
}
