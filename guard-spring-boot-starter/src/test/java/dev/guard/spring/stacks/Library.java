package dev.guard.spring.stacks;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RequireLogin;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.springframework.beans.propertyeditors.StringTrimmerEditor;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A controller that runs unchanged on Spring MVC and on WebFlux. */
@RestController
class Library {

    record Note(String author) {}

    static final class OutOfInk extends RuntimeException {
        private static final long serialVersionUID = 1L;

        OutOfInk(Throwable cause) {
            super(cause);
        }
    }

    /** An aspect inside the limit. It binds its annotation, for which it needs Spring's invocation on its thread. */
    @Aspect
    static class Audit {
        final Queue<String> seen = new ConcurrentLinkedQueue<>();

        @Before("@annotation(limit)")
        void before(RateLimiter limit) {
            seen.add(limit.name());
        }
    }

    /** The usual envelope of a back office: every error has status 200. */
    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler(RuntimeException.class)
        ResponseEntity<String> any(RuntimeException error) {
            return error instanceof ResponseStatusException chosen
                    ? ResponseEntity.status(chosen.getStatusCode()).build()
                    : ResponseEntity.ok("caught " + error.getClass().getSimpleName());
        }
    }

    @RestController
    static class Annex {
        @RateLimiter(capacity = 1, rate = 1, period = "1d")
        @GetMapping("/annex")
        String annex(GuardUser user) {
            return user.id();
        }

        @ExceptionHandler
        ResponseEntity<String> refused(GuardException refusal, Locale locale) {
            if (locale.getLanguage().equals("de")) {
                throw refusal;
            }
            return ResponseEntity.status(418).body(refusal.code() + " " + locale.getLanguage());
        }
    }

    @RestController
    static class Cellar {
        @RateLimiter(capacity = 1, rate = 1, period = "1d")
        @GetMapping("/open/cellar/door")
        String door() {
            return "open";
        }

        @InitBinder
        void trim(WebDataBinder binder) {
            binder.registerCustomEditor(String.class, new StringTrimmerEditor(false));
        }

        @ModelAttribute("keeper")
        String keeper(@RequestParam(defaultValue = "") String from) {
            if (from.equals("model")) {
                throw GuardException.of(Refusal.GATE_CLOSED);
            }
            return "ida";
        }

        @GetMapping("/open/cellar/{shelf}")
        String shelf(@PathVariable String shelf, @ModelAttribute("keeper") String keeper) {
            return switch (shelf) {
                case "empty" -> throw GuardException.of(Refusal.GATE_SOLD_OUT);
                case "wrapped" -> throw new CompletionException(GuardException.of(Refusal.GATE_SOLD_OUT));
                case "broken" -> throw new OutOfInk(GuardException.of(Refusal.GATE_SOLD_OUT));
                default -> keeper + " keeps " + shelf;
            };
        }

        @GetMapping("/open/cellar/mine")
        String mine(GuardUser user) {
            return user.id();
        }

        @ExceptionHandler
        String any(Exception error, HandlerMethod thrower) {
            return thrower.getBeanType().getSimpleName() + " caught "
                    + error.getClass().getSimpleName();
        }
    }

    @GetMapping({"/me", "/open/me"})
    Mono<String> me(GuardUser user) {
        return Mono.just(user.id());
    }

    @GetMapping({"/books", "/open/{name}", "/events", "/metered/{name}"})
    String books(Optional<GuardUser> user) {
        return user.map(GuardUser::id).orElse("nobody");
    }

    @AllowAnonymous
    @PostMapping("/hello")
    Mono<String> hello() {
        return Mono.just("hello");
    }

    @CrossOrigin("https://own.example")
    @RequireLogin(roles = "admin")
    @GetMapping("/open/admin")
    String admin() {
        return "admin";
    }

    @RateLimiter(
            name = "plain",
            key = "#{user.id}:#{#note.author}",
            capacity = 2,
            rate = 1,
            period = "1d",
            message = "Slow down")
    @PostMapping("/plain")
    String plain(@RequestBody Note note) {
        return GuardContext.currentUser().id();
    }

    @RateLimiter(
            name = "mono",
            key = "#{user.id}:#{#note.author}",
            capacity = 2,
            rate = 1,
            period = "1d",
            message = "Slow down")
    @PostMapping("/mono")
    Mono<String> mono(@RequestBody Note note) {
        return Mono.just(GuardContext.currentUser().id());
    }

    @RateLimiter(
            name = "flux",
            key = "#{user.id}:#{#note.author}",
            capacity = 2,
            rate = 1,
            period = "1d",
            message = "Slow down")
    @PostMapping(path = "/flux", produces = MediaType.APPLICATION_JSON_VALUE)
    Flux<Note> flux(@RequestBody Note note) {
        return Flux.just(new Note(GuardContext.currentUser().id()));
    }

    @RateLimiter(
            name = "future",
            key = "#{user.id}:#{#note.author}",
            capacity = 2,
            rate = 1,
            period = "1d",
            message = "Slow down")
    @PostMapping("/future")
    CompletableFuture<String> future(@RequestBody Note note) {
        return CompletableFuture.completedFuture(GuardContext.currentUser().id());
    }

    @RateLimiter(name = "address", key = "#{ip}", capacity = 1, rate = 1, period = "1d")
    @GetMapping("/open/by/address")
    String byAddress() {
        return "ok";
    }

    @RateLimiter(
            name = "guess-mono",
            key = "#{header['X-Key']}",
            capacity = 2,
            rate = 1,
            period = "1d",
            failuresOnly = true)
    @GetMapping("/open/guess/mono/{how}")
    Mono<ResponseEntity<String>> guessLater(@PathVariable String how) {
        return Mono.delay(Duration.ofMillis(1)).map(tick -> end(how));
    }

    @RateLimiter(
            name = "guess-plain",
            key = "#{header['X-Key']}",
            capacity = 2,
            rate = 1,
            period = "1d",
            failuresOnly = true)
    @GetMapping("/open/guess/plain/{how}")
    ResponseEntity<String> guessNow(@PathVariable String how) {
        return end(how);
    }

    @GetMapping({"/open/guess/path-mono/{how}", "/open/end/mono/{how}"})
    Mono<ResponseEntity<String>> endLater(@PathVariable String how) {
        return Mono.delay(Duration.ofMillis(1)).map(tick -> end(how));
    }

    @GetMapping({"/open/guess/path-plain/{how}", "/open/end/plain/{how}"})
    ResponseEntity<String> endNow(@PathVariable String how) {
        return end(how);
    }

    private static ResponseEntity<String> end(String how) {
        GuardException refusal = GuardException.of(Refusal.SESSION_LIMIT);
        return switch (how) {
            case "right" -> ResponseEntity.ok("right");
            case "status" -> ResponseEntity.status(403).body("wrong");
            case "refuses" -> throw refusal;
            case "framework-wraps" -> throw new CompletionException(refusal);
            case "application-wraps" -> throw new OutOfInk(refusal);
            default -> throw new IllegalArgumentException(how);
        };
    }
}
