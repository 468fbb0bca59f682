package dev.guard.spring.internal.aop;

import dev.guard.spring.FailureDetector;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.SeckillGate;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Bean;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.result.view.View;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.servlet.view.AbstractView;
import reactor.core.publisher.Mono;

/** One route for each feature. Each runs the body that a test has left with {@link Counter}. */
final class EndingRoutes {
    private EndingRoutes() {}

    record R<T>(int code, String message, T data) {}

    @SuppressWarnings("serial")
    static final class WrongCaptcha extends RuntimeException {}

    @SuppressWarnings("serial")
    static final class Hidden extends RuntimeException {}

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimiter(
            name = "guess",
            key = "#key",
            capacity = 3,
            rate = 1,
            period = "1d",
            resetOnSuccess = true,
            lockFor = "1h",
            ignoring = WrongCaptcha.class)
    @interface Guess {}

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimiter(name = "coupon", key = "#key", capacity = 3, rate = 1, period = "1d", successesOnly = true)
    @interface Coupon {}

    abstract static class Features {
        @GetMapping("/guess/{key}")
        @Guess
        Object guess(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @GetMapping("/coupon/{key}")
        @Coupon
        Object coupon(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @GetMapping("/once/{key}")
        @RejectDuplicates(key = "#key", within = "1h")
        Object once(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @GetMapping({"/path-guess/{key}", "/path-coupon/{key}"})
        Object onALimitedPath(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @ExceptionHandler(Hidden.class)
        @ResponseBody
        String hide() {
            return "all is well";
        }
    }

    @RestController
    @RequestMapping("/body")
    static class Bodies extends Features {}

    @Controller
    @RequestMapping("/page")
    static class Pages extends Features {}

    /** On WebFlux, a method that declares a {@code Mono} takes another way through Guard. */
    @RestController
    @RequestMapping("/mono")
    static class Monos {
        private static Mono<Object> run(String key) {
            return Mono.fromCallable(() -> Counter.run(key)).flatMap(result -> {
                if (result instanceof CompletableFuture<?> future) {
                    return Mono.fromFuture(future);
                }
                return result instanceof Mono<?> later ? later : Mono.just(result);
            });
        }

        @GetMapping("/guess/{key}")
        @Guess
        Mono<Object> guess(@PathVariable String key) {
            return run(key);
        }

        @GetMapping("/coupon/{key}")
        @Coupon
        Mono<Object> coupon(@PathVariable String key) {
            return run(key);
        }

        @GetMapping("/once/{key}")
        @RejectDuplicates(key = "#key", within = "1h")
        Mono<Object> once(@PathVariable String key) {
            return run(key);
        }
    }

    /** WebFlux has no {@code @SeckillGate}. */
    @Controller
    static class Gated {
        @GetMapping("/body/buy/{key}")
        @SeckillGate(key = "#key", member = "ann")
        @ResponseBody
        Object buy(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @GetMapping("/page/buy/{key}")
        @SeckillGate(key = "#key", member = "ann")
        Object buyOnAPage(@PathVariable String key) throws Exception {
            return Counter.run(key);
        }

        @Bean
        static AbstractView login() {
            return new AbstractView() {
                @Override
                protected void renderMergedOutputModel(
                        Map<String, Object> model, HttpServletRequest request, HttpServletResponse response) {}
            };
        }
    }

    static class WebFluxViews {
        @Bean
        ViewResolver emptyPages() {
            View empty = new View() {
                @Override
                public List<MediaType> getSupportedMediaTypes() {
                    return List.of(MediaType.TEXT_HTML);
                }

                @Override
                public Mono<Void> render(Map<String, ?> model, MediaType type, ServerWebExchange exchange) {
                    return Mono.empty();
                }
            };
            return (name, locale) -> Mono.just(empty);
        }
    }

    /** The manual's. */
    static class EnvelopeDetector {
        @Bean
        FailureDetector failureDetector() {
            return result -> result instanceof R<?> r && r.code() != 200;
        }
    }

    static class DetectorOfEveryShape {
        @Bean
        FailureDetector failureDetector() {
            FailureDetector envelopes = new EnvelopeDetector().failureDetector();
            return result -> {
                if (result.equals("a surprise")) {
                    throw new ClassCastException("a bug in the detector");
                }
                return envelopes.isFailure(result)
                        || (result instanceof Map<?, ?> map
                                && !Integer.valueOf(200).equals(map.get("code")))
                        || List.of(false, "login", "redirect:/login?error", "{\"code\":500}")
                                .contains(result);
            };
        }
    }
}
