package dev.guard.spring.internal.reactive;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Turns refusals into responses. */
public interface RefusalAnswers {

    /** Answers an error that is a refusal, or that a framework has put around one. Any other error passes. */
    Mono<Void> answer(ServerWebExchange exchange, Throwable error);

    /** Whether the error is an HTTP client's, and an {@code @ExceptionHandler} of the application names that kind. */
    boolean hasItsOwnHandler(ServerWebExchange exchange, Throwable error);

    /** Whether this error is a refusal, or a framework's wrapper around one. */
    boolean isRefusal(Throwable error);
}
