package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.RateLimiter;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** The checks read Boot's property sources, MVC's routes and bytecode, which may differ between versions. */
class StartupMistakesTest {
    @EnableWebMvc
    static class Mvc {}

    static class Mail {
        @EventListener(ContextClosedEvent.class)
        void sendAll() {
            send();
        }

        @RateLimiter(key = "user.id", capacity = 1, rate = 1)
        void send() {}
    }

    @Test
    void oneFailedStartListsEachMistakeOnce() {
        new WebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                                .filter(name -> name.startsWith("dev.guard."))
                                .map(name -> ClassUtils.resolveClassName(name, null))
                                .toArray(Class<?>[]::new)))
                .withUserConfiguration(Mvc.class, Mail.class)
                .withPropertyValues(
                        "guard.store=memory",
                        "guard.gate.cooldwon=1s",
                        "guard.rate-limit.limits.search.paths=/search",
                        "guard.rate-limit.limits.search.capacity=1",
                        "guard.rate-limit.limits.search.rate=1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .message()
                        .containsOnlyOnce("The nearest is guard.gate.cooldown")
                        .containsOnlyOnce("Write #{user.id}")
                        .containsOnlyOnce("'/search', which matches no route")
                        .containsOnlyOnce("sendAll calls it"));
    }
}
