package example;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.FailureDetector;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.session.GuardSecurity;
import dev.guard.spring.session.PrincipalMapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import reactor.core.publisher.Mono;

/** Ordinary Spring code, whose behaviour under Guard depends on how each version of Spring works inside. */
@Configuration
@EnableAsync
@EnableMethodSecurity
class Habits {

    /** A limit on failures needs one for a method that returns a view. These pages report failure by their status. */
    @Bean
    FailureDetector failureDetector() {
        return result -> false;
    }

    record Clerk(String name) {}

    @Bean
    ApplicationRunner openPies(Gates gates) {
        return arguments -> gates.open(GateSpec.of("pie", 1));
    }

    @Bean
    PrincipalMapper clerks() {
        return user -> new Clerk(user.id());
    }

    @Bean
    SecurityFilterChain habitsChain(HttpSecurity http) throws Exception {
        return http.securityMatcher("/habits/**")
                .csrf(csrf -> csrf.disable())
                .with(GuardSecurity.bridge(), Customizer.withDefaults())
                .logout(logout -> logout.logoutUrl("/habits/logout"))
                .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                .build();
    }

    @Service
    static class Jobs {
        @Async
        @RateLimiter(key = "#{user.id}", capacity = 1, rate = 1, period = "1h")
        public CompletableFuture<String> export() {
            return CompletableFuture.completedFuture(
                    "for " + GuardContext.currentUser().id());
        }
    }

    @RestController
    @RequestMapping("/habits")
    static class Routes {
        private final Jobs jobs;

        Routes(Jobs jobs) {
            this.jobs = jobs;
        }

        private static String decline() {
            throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED);
        }

        @GetMapping("/guess/{status}")
        @RateLimiter(capacity = 1, rate = 1, period = "1h", failuresOnly = true)
        public ModelAndView guess(@PathVariable int status) {
            ModelAndView page = new ModelAndView((model, request, response) -> {});
            page.setStatus(HttpStatus.valueOf(status));
            return page;
        }

        @PostMapping("/pie/{how}")
        @SeckillGate(key = "pie", member = "#how")
        public Object buy(@PathVariable String how) {
            DeferredResult<String> deferred = new DeferredResult<>();
            CompletableFuture.runAsync(
                    () -> deferred.setErrorResult(new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED)));
            return switch (how) {
                case "callable" -> (Callable<String>) Routes::decline;
                case "mono" -> Mono.fromSupplier(Routes::decline);
                case "deferred" -> deferred;
                default -> Mono.just("sold");
            };
        }

        @GetMapping("/audit")
        @PreAuthorize("hasRole('admin')")
        @RateLimiter(capacity = 1, rate = 1, period = "1h")
        public String audit(@AuthenticationPrincipal Clerk clerk) {
            return "by " + clerk.name();
        }

        @GetMapping("/export")
        public void export(HttpServletResponse response) throws IOException {
            response.getWriter().print("export ");
            response.getWriter().print(jobs.export().join());
        }
    }
}
