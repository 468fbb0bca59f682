package dev.guard.spring.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.RequireService;
import dev.guard.spring.internal.RefusalOnTheWire;
import dev.guard.spring.session.GuardSecurity;
import dev.guard.spring.testing.WebApp;
import dev.guard.spring.web.ReactiveRefusalFormat;
import dev.guard.spring.web.RefusalFormat;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.http.client.HttpClientAutoConfiguration;
import org.springframework.boot.autoconfigure.http.client.reactive.ClientHttpConnectorAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration;
import org.springframework.boot.autoconfigure.web.client.RestClientAutoConfiguration;
import org.springframework.boot.autoconfigure.web.client.RestTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.web.reactive.function.client.WebClientAutoConfiguration;
import org.springframework.boot.web.client.RestTemplateBuilder;
import org.springframework.boot.web.client.RestTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Mono;

/** An application that calls itself, and so is both services. It answers everything with an envelope and status 200. */
final class TwoRoles {
    private TwoRoles() {}

    static WebApp onMvc(Class<?>... more) {
        return common(WebApp.of(with(more, Bridge.class, Secured.class, SecuredWithAHandler.class)))
                .withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class)
                .withBean(RefusalFormat.class, () -> (refusal, message, request) -> envelope(refusal, message));
    }

    static WebApp onWebFlux(Class<?>... more) {
        return common(WebApp.of(with(more, BlockingClients.class)).onWebFlux())
                .withBean(
                        ReactiveRefusalFormat.class, () -> (refusal, message, exchange) -> envelope(refusal, message));
    }

    private static Class<?>[] with(Class<?>[] more, Class<?>... own) {
        return Stream.of(more, own, new Class<?>[] {Calling.class, Called.class, OwnHandler.class, CatchAll.class})
                .flatMap(Arrays::stream)
                .toArray(Class<?>[]::new);
    }

    private static WebApp common(WebApp app) {
        return app.withAutoConfiguration(
                        HttpClientAutoConfiguration.class,
                        RestClientAutoConfiguration.class,
                        RestTemplateAutoConfiguration.class,
                        ClientHttpConnectorAutoConfiguration.class,
                        WebClientAutoConfiguration.class)
                .with(
                        "spring.application.name=orders",
                        "guard.auth.secret=0123456789abcdef0123456789abcdef-calls",
                        "guard.auth.relay-to=127.0.0.1",
                        "logging.level.dev.guard.spring.web.internal.ServiceCalls=error");
    }

    private static ResponseEntity<?> envelope(GuardException refusal, String message) {
        return ResponseEntity.ok(Map.of(
                "code", refusal.code(), "status", refusal.status(), "msg", message, "data", refusal.typedProperties()));
    }

    /** Boot gives a WebFlux application no builders for these. */
    static class BlockingClients {
        @Bean
        @Scope("prototype")
        RestClient.Builder restClient() {
            return RestClient.builder();
        }

        @Bean
        RestTemplateBuilder restTemplate(RestTemplateCustomizer guards) {
            return new RestTemplateBuilder(guards);
        }
    }

    /** On WebFlux, a limit on a method with a plain result moves it to a worker, where it may block. */
    @RestController
    static class Calling {
        static volatile Callable<Object> work;

        @GetMapping("/work")
        @RateLimiter(capacity = 9999, rate = 9999)
        public Object work() throws Exception {
            return work.call();
        }

        @GetMapping("/later")
        public Mono<?> later() throws Exception {
            return (Mono<?>) work.call();
        }

        @GetMapping("/quota")
        @RateLimiter(name = "quota", key = "#{user.id}", capacity = 1, resetsEach = "day")
        public Object quota() throws Exception {
            return work.call();
        }

        @GetMapping("/plain")
        @RateLimiter(name = "plain", key = "#{user.id}", capacity = 1, rate = 1, period = "1d")
        public Object plain() throws Exception {
            return work.call();
        }

        @GetMapping("/guess")
        @RateLimiter(name = "guess", key = "#{user.id}", capacity = 1, rate = 1, period = "1d", failuresOnly = true)
        public Object guess() throws Exception {
            return work.call();
        }

        @GetMapping("/once")
        @RejectDuplicates
        public Object once() throws Exception {
            return work.call();
        }
    }

    @RestController
    static class Called {
        static final AtomicInteger arrivals = new AtomicInteger();
        static volatile GuardException refusal;

        @RequestMapping("/refuse")
        @AllowAnonymous
        String refuse(@RequestBody(required = false) String body) {
            arrivals.incrementAndGet();
            throw refusal;
        }

        /** Leads to a stranger that poses as a service with Guard. */
        @GetMapping("/detour")
        ResponseEntity<Void> detour(@RequestHeader("Host") String host) {
            return ResponseEntity.status(302)
                    .header("Location", "http://" + host.replace("127.0.0.1", "localhost") + "/pose")
                    .build();
        }

        @GetMapping("/pose")
        @AllowAnonymous
        ResponseEntity<Void> pose(@RequestHeader(name = "Guard-Call", defaultValue = "") String key) {
            return ResponseEntity.status(403)
                    .header("Guard-Refusal", RefusalOnTheWire.write(GuardException.of(Refusal.ACCOUNT_BANNED), "", key))
                    .build();
        }

        @RequestMapping("/admin")
        @RequireLogin(roles = "admin")
        void admin() {}

        @GetMapping("/billing")
        @RequireService("billing")
        void billing() {}

        @GetMapping("/who")
        @RequireService
        String who(Optional<GuardUser> user) {
            return user.map(GuardUser::id).orElse("nobody");
        }

        @GetMapping("/language")
        String language(Locale locale) {
            throw GuardException.of(Refusal.GATE_CLOSED).withUserMessage("in " + locale.getLanguage());
        }
    }

    @RestController
    static class OwnHandler {
        @GetMapping("/handled")
        @RequireLogin(roles = "admin")
        void handled() {}

        @GetMapping("/handled/inside")
        @RateLimiter(capacity = 9999, rate = 9999)
        public String inside() {
            throw Called.refusal;
        }

        @GetMapping("/handled/plain")
        String plain() {
            throw Called.refusal;
        }

        @ExceptionHandler(GuardException.class)
        String refused() {
            return "the handler's";
        }
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler(Exception.class)
        String any() {
            return "the catch-all's";
        }

        @ExceptionHandler({HttpClientErrorException.NotFound.class, WebClientResponseException.NotFound.class})
        String notFound() {
            return "the application's";
        }
    }

    @EnableMethodSecurity
    static class Bridge {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            byte[] envelope = "the chain's".getBytes(UTF_8);
            return http.securityMatcher("/secured/**")
                    .with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .exceptionHandling(denials -> denials.authenticationEntryPoint((request, response, denial) ->
                                    response.getOutputStream().write(envelope))
                            .accessDeniedHandler((request, response, denial) ->
                                    response.getOutputStream().write(envelope)))
                    .authorizeHttpRequests(routes -> routes.requestMatchers("/secured/chain")
                            .hasRole("admin")
                            .anyRequest()
                            .authenticated())
                    .build();
        }
    }

    @RestController
    static class SecuredWithAHandler {
        @GetMapping("/secured/handled")
        @PreAuthorize("hasRole('admin')")
        public void admin() {}

        @ExceptionHandler(AccessDeniedException.class)
        public String denied() {
            return "the handler's";
        }
    }

    @RestController
    static class Secured {
        @GetMapping({"/secured/chain", "/secured/method"})
        @PreAuthorize("hasRole('admin')")
        public void admin() {}

        @GetMapping({"/secured/work", "/by-path"})
        public Object work() throws Exception {
            return Calling.work.call();
        }
    }
}
