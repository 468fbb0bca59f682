package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.config.EnableWebFlux;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Guard gets before a controller's exception handlers through private parts of WebFlux, which no linkage check covers. */
class WebFluxErrorsTest {
    @RestController
    static class Desk {
        @ModelAttribute("clerk")
        String clerk() {
            return "ida";
        }

        @GetMapping("/clerk")
        String ask(@ModelAttribute("clerk") String clerk) {
            return clerk;
        }

        @GetMapping("/refuses")
        String refuse() {
            throw GuardException.of(Refusal.FORBIDDEN);
        }

        @GetMapping("/refuses-too-late")
        Mono<Void> refuseTooLate(ServerHttpResponse response) {
            return response.setComplete().then(Mono.error(GuardException.of(Refusal.FORBIDDEN)));
        }

        @GetMapping("/breaks")
        String breakDown() {
            throw new IllegalStateException();
        }

        @ExceptionHandler
        String any(Exception error, HandlerMethod thrower) {
            return thrower.getBeanType().getSimpleName() + " caught it";
        }
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler
        void swallow(Exception error) {}
    }

    /** An application's own adapter, which calls WebFlux's only when it is subscribed to. */
    record LateAdapter(HandlerAdapter usual) implements HandlerAdapter, Ordered {
        @Override
        public int getOrder() {
            return 0;
        }

        @Override
        public boolean supports(Object handler) {
            return usual.supports(handler);
        }

        @Override
        public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
            return Mono.defer(() -> usual.handle(exchange, handler));
        }
    }

    @EnableWebFlux
    static class WebFlux {}

    static class OwnAdapter {
        @Bean
        LateAdapter lateAdapter(RequestMappingHandlerAdapter usual) {
            return new LateAdapter(usual);
        }
    }

    @Test
    void aCatchAllGetsEveryErrorButARefusal() {
        assertAnswers(application());
    }

    @Test
    void thatAlsoHoldsBehindAnAdapterOfTheApplication() {
        assertAnswers(application().withUserConfiguration(OwnAdapter.class));
    }

    private static void assertAnswers(ReactiveWebApplicationContextRunner application) {
        CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
        WebExceptionHandler last = (exchange, error) -> Mono.fromRunnable(() -> uncaught.complete(error));
        application.withBean(WebExceptionHandler.class, () -> last).run(context -> {
            WebTestClient client =
                    WebTestClient.bindToApplicationContext(context).build();

            client.get().uri("/clerk").exchange().expectBody(String.class).isEqualTo("ida");
            client.get().uri("/breaks").exchange().expectBody(String.class).isEqualTo("Desk caught it");
            client.get().uri("/refuses").exchange().expectStatus().isForbidden();
            client.get().uri("/refuses-too-late").exchange();
            assertThat(uncaught).succeedsWithin(Duration.ofSeconds(10)).isInstanceOf(GuardException.class);
        });
    }

    private static ReactiveWebApplicationContextRunner application() {
        return new ReactiveWebApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                                .filter(name -> name.startsWith("dev.guard."))
                                .map(name -> ClassUtils.resolveClassName(name, null))
                                .toArray(Class<?>[]::new)))
                .withUserConfiguration(WebFlux.class, Desk.class, CatchAll.class)
                .withPropertyValues("guard.store=memory");
    }
}
