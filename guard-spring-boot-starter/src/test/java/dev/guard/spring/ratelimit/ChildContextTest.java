package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.testing.WebApp;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class ChildContextTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(WebApp.guard()).withPropertyValues("guard.store=memory");

    @Test
    void aChildContextChargesTheBucketsOfItsParent() {
        runner.run(parent -> runner.withParent(parent).run(child -> {
            TokenBuckets charged = child.getBean(Enforcer.class).limiter();

            assertThat(charged).isSameAs(child.getBean(TokenBuckets.class));
        }));
    }
}
