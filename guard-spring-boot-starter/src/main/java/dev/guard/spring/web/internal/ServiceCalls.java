package dev.guard.spring.web.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.internal.RefusalOnTheWire;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.ResponseEntity;

/** Refusals between services. The application's format is for its front end: to a client, status 200 is a success. */
public final class ServiceCalls {
    private static final Logger log = LoggerFactory.getLogger(ServiceCalls.class);

    /** Boot's own bound on an upload. */
    private static final long MAX_UNREAD_BYTES = 10L << 20;

    private final ObjectProvider<ServiceTokens> tokens;

    public ServiceCalls(BeanFactory beans) {
        this.tokens = beans.getBeanProvider(ServiceTokens.class);
    }

    /**
     * Whether a request with these headers says that it comes from a service. Its token need not be valid: that refusal, above
     * all, must not look like a success. A gateway on the way drops the token, and leaves the call's key.
     */
    public static boolean isOne(Function<String, @Nullable String> headers) {
        return headers.apply(ServiceTokens.HEADER) != null || headers.apply(RefusalOnTheWire.KEY_HEADER) != null;
    }

    /** Anyone can send the header, so only a working token is shown what the application's format may hide. */
    public GuardException shownTo(Function<String, @Nullable String> headers, GuardException refusal) {
        if (refusal.refusal() == Refusal.SERVICE_REQUIRED || hasWorkingToken(headers)) {
            return refusal;
        }
        GuardException bare = GuardException.of(refusal.refusal());
        return refusal.retryAfter().map(bare::withRetryAfter).orElse(bare);
    }

    /** Whether to read the request to its end first. A client that is cut off while it sends never sees the answer. */
    public boolean waitsForTheBody(Function<String, @Nullable String> headers, long contentLength) {
        return contentLength > 0 && contentLength <= MAX_UNREAD_BYTES && hasWorkingToken(headers);
    }

    private boolean hasWorkingToken(Function<String, @Nullable String> headers) {
        ServiceTokens verifier = tokens.getIfAvailable();
        if (verifier == null) {
            return false;
        }
        try {
            verifier.verify(headers.apply(ServiceTokens.HEADER));
            return true;
        } catch (GuardException invalid) {
            return false;
        }
    }

    public static ResponseEntity<?> answer(
            Function<String, @Nullable String> headers, GuardException refusal, String message, String path) {
        ResponseEntity<?> problem = ProblemJson.of(refusal, message, path);
        String key = Objects.requireNonNullElse(headers.apply(RefusalOnTheWire.KEY_HEADER), "");
        return ResponseEntity.status(problem.getStatusCode())
                .contentType(RefusalHeaders.contentTypeOf(problem))
                .header(RefusalOnTheWire.HEADER, RefusalOnTheWire.write(refusal, message, key))
                .body(problem.getBody());
    }

    /** A 502 is the operator's to cure, and the application's format may hide its reason. */
    public static void logIfAFault(GuardException refusal, String path) {
        if (refusal.refusal() == Refusal.SERVICE_REFUSED) {
            log.warn("{} is answered with 502. {}", path, refusal.getMessage());
        }
    }
}
