package dev.guard.spring.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.FailureDetector;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.aop.EndingRoutes.R;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.ModelAndView;
import reactor.core.publisher.Mono;

/** Start-up stops where a declared result could hide a failure, and nowhere else. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // only their declarations matter
class MissingDetectorTest {
    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(WebApp.guard()).withPropertyValues("guard.store=memory");

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimiter(capacity = 5, rate = 1, failuresOnly = true)
    @interface Guesses {}

    static class Reply {
        private boolean success;
        private String msg;

        public static Reply success() {
            return new Reply();
        }

        public boolean isSuccess() {
            return success;
        }
    }

    @SuppressWarnings("serial")
    static class AjaxResult extends HashMap<String, Object> {
        public static AjaxResult error(String msg) {
            return new AjaxResult();
        }
    }

    @SuppressWarnings("serial")
    static class Settings extends HashMap<String, Object> {}

    record Voucher(String code, int percent) {}

    abstract static class Resource<T> {
        @RejectDuplicates
        public T inherited() {
            return null;
        }
    }

    @Controller
    static class Unreadable extends Resource<Reply> {
        @Guesses
        public R<String> envelope() {
            return null;
        }

        @RejectDuplicates
        public Mono<ResponseEntity<R<String>>> wrapped() {
            return null;
        }

        @SeckillGate(key = "tea", member = "ann")
        public CompletableFuture<R<String>> gated() {
            return null;
        }

        @RateLimiter(capacity = 5, rate = 1, successesOnly = true)
        public R<String> coupon() {
            return null;
        }

        @SeckillGate(key = "tea", member = "ann")
        public AjaxResult ownMap() {
            return null;
        }

        @Guesses
        public boolean matches() {
            return false;
        }

        @Guesses
        @PostMapping("/form")
        public String form() {
            return null;
        }

        @Guesses
        public ModelAndView page() {
            return null;
        }

        @PostMapping("/sign-in")
        @ResponseBody
        public R<String> onALimitedPath() {
            return null;
        }
    }

    @Controller
    static class PlainResults {
        @RateLimiter(capacity = 5, resetsEach = "day")
        public R<String> everyCallCounts() {
            return null;
        }

        @RejectDuplicates
        @PostMapping("/form")
        public String view() {
            return null;
        }

        @RejectDuplicates
        public boolean flag() {
            return false;
        }

        @Guesses
        @PostMapping("/token")
        @ResponseBody
        public String body() {
            return null;
        }

        @Guesses
        @PostMapping("/entity")
        public ResponseEntity<String> entity() {
            return null;
        }

        @Guesses
        public String ofAService() {
            return null;
        }

        @Guesses
        public Settings ownMap() {
            return null;
        }

        @Guesses
        public Voucher withACode() {
            return null;
        }

        @Guesses
        public Map<String, List<R<String>>> map() {
            return null;
        }
    }

    private static WebApp withUnreadableResults(Class<?>... beans) {
        return WebApp.of(beans)
                .withDatabase(Database.H2.create())
                .with(
                        "logging.level.root=off",
                        "guard.rate-limit.limits.sign-in.paths=/sign-in",
                        "guard.rate-limit.limits.sign-in.capacity=5",
                        "guard.rate-limit.limits.sign-in.rate=1",
                        "guard.rate-limit.limits.sign-in.failures-only=true");
    }

    @Test
    void oneFailedStartNamesEveryMethodAndShowsTheBeanToWrite() {
        assertThatThrownBy(withUnreadableResults(Unreadable.class)::start)
                .message()
                .hasLineCount(10)
                .contains("@Bean FailureDetector failureDetector() {"
                        + " return result -> result instanceof R<?> r && r.code() != 200; }")
                .containsPattern("inherited .* result instanceof Reply r && !r.isSuccess\\(\\);")
                .contains("result instanceof AjaxResult r && !\"200\".equals(String.valueOf(r.get(\"code\")));")
                .containsPattern("matches .* a boolean.* Boolean.FALSE.equals\\(result\\)")
                .containsPattern("form .* a view.* String view")
                .containsPattern("page .* a view.* ModelAndView page")
                .containsPattern("The limit sign-in on .*onALimitedPath")
                .contains(".envelope ", ".wrapped ", ".gated ", ".coupon ");
    }

    @Test
    void withADetectorTheSameApplicationStarts() {
        withUnreadableResults(Unreadable.class, EndingRoutes.EnvelopeDetector.class)
                .start()
                .close();
    }

    @Test
    void otherResultsNeedNoDetector() {
        runner.withBean(PlainResults.class).run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void twoDetectorsStopStartUpUnlessOneIsPrimary() {
        ApplicationContextRunner one = runner.withBean("first", FailureDetector.class, () -> result -> false);
        one.withBean("second", FailureDetector.class, () -> result -> true)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining(
                                "several FailureDetector beans, and Guard cannot choose: [first, second]"));
        one.withBean("second", FailureDetector.class, () -> result -> true, bean -> bean.setPrimary(true))
                .run(context -> assertThat(context).hasNotFailed());
    }
}
