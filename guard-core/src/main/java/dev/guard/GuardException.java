package dev.guard;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A refusal: the caller is not logged in, is over a limit, or gets no token. It is an answer rather than a fault, and
 * floods produce many, so it has no stack trace. Instances are immutable.
 */
public final class GuardException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Refusal refusal;
    private final @Nullable String detail;
    private final @Nullable String userMessage;
    private final List<Long> messageArguments;
    private final @Nullable Duration retryAfter;
    private final Map<String, Object> properties;
    private final @Nullable String message;

    private GuardException(
            Refusal refusal,
            @Nullable String detail,
            @Nullable String userMessage,
            List<Long> messageArguments,
            @Nullable Duration retryAfter,
            Map<String, Object> properties,
            @Nullable Throwable cause,
            @Nullable String message) {
        super(null, cause, false, false);
        this.message = message;
        this.refusal = refusal;
        this.detail = detail;
        this.userMessage = userMessage;
        this.messageArguments = messageArguments;
        this.retryAfter = retryAfter;
        this.properties = properties;
    }

    /** A refusal that its code explains. */
    public static GuardException of(Refusal refusal) {
        return new GuardException(refusal, null, null, List.of(), null, Map.of(), null, null);
    }

    /** A refusal with its exact cause. Clients may be shown the detail, so it holds no secret. */
    public static GuardException of(Refusal refusal, String detail) {
        return new GuardException(refusal, detail, null, List.of(), null, Map.of(), null, null);
    }

    /** A {@code store_unavailable} refusal that asks for a retry in a second. Clients never see the cause. */
    public static GuardException unavailable(@Nullable Throwable cause) {
        return new GuardException(
                Refusal.STORE_UNAVAILABLE, null, null, List.of(), Duration.ofSeconds(1), Map.of(), cause, null);
    }

    /** A copy that says how long to wait. */
    public GuardException withRetryAfter(Duration wait) {
        return new GuardException(
                refusal, detail, userMessage, messageArguments, wait, properties, getCause(), message);
    }

    /** A copy with the application's own wording, which clients see in place of Guard's. */
    public GuardException withUserMessage(String message) {
        return withUserMessage(message, List.of());
    }

    /**
     * As {@link #withUserMessage(String)}, for a {@code MessageSource} code whose text has <code>{0}</code> and so on.
     *
     * @since 0.3.0
     */
    public GuardException withUserMessage(String code, List<Long> arguments) {
        return new GuardException(
                refusal, detail, code, List.copyOf(arguments), retryAfter, properties, getCause(), null);
    }

    /**
     * A copy whose {@link #getMessage()} is this text, for frameworks that show an exception's message to the user.
     * Guard's own responses do not use it.
     *
     * @since 0.2.0
     */
    public GuardException withExceptionMessage(String text) {
        return new GuardException(
                refusal, detail, userMessage, messageArguments, retryAfter, properties, getCause(), text);
    }

    /** A copy with one more member for the response body, such as the name of the limit. */
    public GuardException withProperty(String name, String value) {
        return with(name, value);
    }

    /**
     * A copy with one more member for the response body, which is a number there, such as a waiter's position.
     *
     * @since 0.2.0
     */
    public GuardException withProperty(String name, long value) {
        return with(name, value);
    }

    private GuardException with(String name, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(properties);
        more.put(name, value);
        return new GuardException(
                refusal, detail, userMessage, messageArguments, retryAfter, Map.copyOf(more), getCause(), message);
    }

    /** The reason, for a {@code switch}. */
    public Refusal refusal() {
        return refusal;
    }

    /** The reason as clients see it, such as {@code rate_limited}. */
    public String code() {
        return refusal.code();
    }

    /** The HTTP status. */
    public int status() {
        return refusal.status();
    }

    /** The exact cause in English; empty where the code says it all. */
    public Optional<String> detail() {
        return Optional.ofNullable(detail);
    }

    /** The application's own wording; empty where it gave none. */
    public Optional<String> userMessage() {
        return Optional.ofNullable(userMessage);
    }

    /**
     * The numbers for the text of a {@link #userMessage()} that is a code. A limit gives its capacity, and the wait in minutes
     * and in seconds.
     *
     * @since 0.3.0
     */
    public List<Long> messageArguments() {
        return messageArguments;
    }

    /** How long to wait before trying again; empty where waiting is not known to help. */
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }

    /** Further members of the response body, as text. */
    public Map<String, String> properties() {
        return properties.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(
                        Map.Entry::getKey, entry -> entry.getValue().toString()));
    }

    /**
     * The same members as {@link #properties()}, for a JSON body: each is a {@code String} or a {@code Long}.
     *
     * @since 0.2.0
     */
    public Map<String, Object> typedProperties() {
        return properties;
    }

    /** The text of {@link #withExceptionMessage}, else the application's wording, else the code with any detail. */
    @Override
    public String getMessage() {
        if (message != null) {
            return message;
        }
        if (userMessage != null) {
            return userMessage;
        }
        return detail == null ? code() : code() + ": " + detail;
    }
}
