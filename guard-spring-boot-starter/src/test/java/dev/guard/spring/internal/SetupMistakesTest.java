package dev.guard.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** What a failed start prints. */
@ExtendWith(OutputCaptureExtension.class)
class SetupMistakesTest {
    private static final String SECRET = "guard.auth.secret=0123456789abcdef0123456789abcdef-mistakes";

    @RestController
    static class Careless {
        @GetMapping("/boss/users")
        @RateLimiter(key = "#nobody", capacity = 1, rate = 1, period = "1s")
        public void users() {}

        @GetMapping("/boss/report")
        @RateLimiter(capacity = 1, rate = 1, period = "1M")
        public void report() {}

        @GetMapping("/order")
        public void order() {
            buy();
        }

        @SeckillGate(key = "tea", payWithin = "15m")
        @Transactional
        public void buy() {}
    }

    static class Broken {
        Broken() {
            throw new IllegalStateException("the application's own failure");
        }
    }

    @Test
    void oneFailedStartListsTheMistakesOfEveryFeatureWithTheirCures(CapturedOutput output) {
        WebApp application = WebApp.of(Careless.class)
                .withDatabase(Database.H2.create())
                .with(
                        SECRET,
                        "guard.auth.accounts.staff.paths=/boss",
                        "guard.gate.cooldwn=1s",
                        "guard.redis.timeout=5");

        assertThatThrownBy(application::start).isInstanceOf(SetupException.class);

        assertThat(output.getOut().substring(output.getOut().indexOf("APPLICATION FAILED TO START")))
                .containsPattern("Guard found \\d+ mistakes")
                .contains("Careless.users", "Careless.report", "Careless.order", "guard.redis.timeout")
                .contains("guard.auth.accounts.staff.paths", "/boss/**")
                .contains("guard.gate.cooldwn", "guard.gate.cooldown")
                .contains("Careless.buy has payWithin", "Add a bean that implements ReservationHandler.");
        assertThat(output).doesNotContain("\tat ", "abcdef-mistakes");
    }

    @Test
    void mistakesFoundBeforeAnotherFailureAreListedWithIt(CapturedOutput output) {
        assertThatThrownBy(WebApp.of(Broken.class).with("guard.gate.cooldwn=1s")::start)
                .hasRootCauseMessage("the application's own failure");

        assertThat(output)
                .contains("1. guard.gate.cooldwn", "2. Start-up then failed", "the application's own failure");
    }

    @Test
    void aLeftoverStrictLineDoesNoHarmAndAMistakeAfterStartUpIsThrown() {
        try (WebApp application = WebApp.of().with("guard.strict=false").start()) {
            assertThatThrownBy(() -> SetupMistakes.of(application.context()).add("It is wrong.", "Put it right."))
                    .hasMessage("It is wrong. Put it right.");
        }
    }
}
