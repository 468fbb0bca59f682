package dev.guard.spring.web.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/** The headers that a refusal's status calls for. */
public final class RefusalHeaders {
    /** In lower case. They describe an answer that will not be sent. */
    private static final Set<String> OF_THE_ABANDONED_ANSWER = Set.of(
            "content-type",
            "content-length",
            "content-disposition",
            "content-encoding",
            "content-language",
            "content-location",
            "content-range",
            "content-digest",
            "accept-ranges",
            "transfer-encoding",
            "etag",
            "last-modified",
            "expires",
            "location",
            "refresh");

    private RefusalHeaders() {}

    /** Whether a header that was set before the refusal stays on it. */
    public static boolean belongsOn(GuardException refusal, String name, List<String> values) {
        if (name.equalsIgnoreCase(HttpHeaders.CACHE_CONTROL)) {
            // No cache may keep a refusal for as long as it could have kept the page.
            return values.stream().anyMatch(value -> value.contains("no-store") || value.contains("no-cache"));
        }
        if (name.equalsIgnoreCase(HttpHeaders.WWW_AUTHENTICATE)) {
            return refusal.status() == 401;
        }
        return !OF_THE_ABANDONED_ANSWER.contains(name.toLowerCase(Locale.ROOT));
    }

    /**
     * Adds the headers that the refusal's status calls for.
     *
     * @param present gives the lines of a header that the response already has
     * @param put adds a line, or replaces a header that {@link #isSingle}
     */
    public static void addMissing(
            GuardException refusal, Function<String, Collection<String>> present, BiConsumer<String, String> put) {
        retryAfter(refusal).ifPresent(seconds -> {
            put.accept(HttpHeaders.RETRY_AFTER, seconds);
            if (!present.apply(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN).isEmpty()
                    && present.apply(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS).stream()
                            .noneMatch(names -> names.contains(HttpHeaders.RETRY_AFTER))) {
                put.accept(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, HttpHeaders.RETRY_AFTER);
            }
        });
        if (present.apply(HttpHeaders.WWW_AUTHENTICATE).isEmpty()) {
            challenge(refusal).ifPresent(challenge -> put.accept(HttpHeaders.WWW_AUTHENTICATE, challenge));
        }
    }

    /** Whether the application's own value of this header takes the place of Guard's. */
    public static boolean isSingle(String name) {
        return name.equalsIgnoreCase(HttpHeaders.RETRY_AFTER) || name.equalsIgnoreCase(HttpHeaders.WWW_AUTHENTICATE);
    }

    public static MediaType contentTypeOf(ResponseEntity<?> answer) {
        return Objects.requireNonNullElse(answer.getHeaders().getContentType(), MediaType.APPLICATION_JSON);
    }

    /** Some JSON writers claim {@code application/json} alone. */
    public static MediaType toAskWritersFor(MediaType type) {
        return "json".equals(type.getSubtypeSuffix()) ? MediaType.APPLICATION_JSON : type;
    }

    /** The value of {@code Retry-After}: whole seconds, rounded up. */
    private static Optional<String> retryAfter(GuardException refusal) {
        if (refusal.status() != 429
                && refusal.status() != 503
                && refusal.retryAfter().isEmpty()) {
            return Optional.empty();
        }
        Duration wait = refusal.retryAfter().orElse(Duration.ZERO);
        return Optional.of(Long.toString(Math.max(1, wait.plusNanos(999_999_999).toSeconds())));
    }

    /**
     * The value of {@code WWW-Authenticate}. By section 3 of RFC 6750 it needs a parameter, and a request with no token
     * gets no error code.
     */
    private static Optional<String> challenge(GuardException refusal) {
        if (refusal.status() != 401) {
            return Optional.empty();
        }
        if (refusal.refusal() == Refusal.SERVICE_REQUIRED) {
            return Optional.of("Guard-Service realm=\"guard\"");
        }
        return Optional.of(
                refusal.refusal() == Refusal.LOGIN_REQUIRED
                        ? "Bearer realm=\"guard\""
                        : "Bearer error=\"invalid_token\"");
    }
}
