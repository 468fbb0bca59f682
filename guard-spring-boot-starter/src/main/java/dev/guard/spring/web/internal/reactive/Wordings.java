package dev.guard.spring.web.internal.reactive;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Workers;
import dev.guard.spring.internal.reactive.Waits;
import dev.guard.spring.web.RefusalMessages;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Words refusals without blocking. A {@code MessageSource} reads files or a database, so it is asked on a worker. Its answer
 * is kept for a moment, so that a flood of refusals stays on the event loop.
 */
final class Wordings {
    private record Key(
            Refusal refusal,
            Optional<String> userMessage,
            List<Long> arguments,
            Optional<String> detail,
            Locale locale) {}

    private final RefusalMessages wording;
    private final Workers workers = new Workers("guard-messages");
    private final Cache<Key, String> recent = Caffeine.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofSeconds(1))
            .build();

    Wordings(RefusalMessages wording) {
        this.wording = wording;
    }

    Mono<String> of(GuardException refusal, ServerWebExchange exchange) {
        Locale locale =
                Objects.requireNonNullElseGet(exchange.getLocaleContext().getLocale(), Locale::getDefault);
        Key key =
                new Key(refusal.refusal(), refusal.userMessage(), refusal.messageArguments(), refusal.detail(), locale);
        String known = recent.getIfPresent(key);
        if (known != null) {
            return Mono.just(known);
        }
        return Waits.of(() -> workers.call(() -> recent.get(key, absent -> wording.text(refusal, locale))))
                .onErrorReturn(GuardException.class, refusal.getMessage());
    }
}
