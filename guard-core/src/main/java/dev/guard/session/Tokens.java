package dev.guard.session;

import java.beans.ConstructorProperties;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a client gets for logging in. Returned from a controller, it becomes {@code {"accessToken": ...,
 * "refreshToken": ..., "expiresIn": seconds}}.
 */
public final class Tokens {
    /** The most characters that a token may have. A longer one is neither issued nor read. */
    public static final int MAX_LENGTH = 4000;

    /** How the claims of each token of Guard's begin. */
    private static final Pattern SESSION_ID = Pattern.compile("\\{\"use\":\"[\\w:-]+\",\"sid\":\"([\\w-]+)\"");

    private final String accessToken;
    private final @Nullable String refreshToken;
    private final long expiresIn;
    private final transient int nanosOfSecond;

    private Tokens(String accessToken, @Nullable String refreshToken, long expiresIn, int nanosOfSecond) {
        this.accessToken = accessToken;
        this.refreshToken = refreshToken;
        this.expiresIn = expiresIn;
        this.nanosOfSecond = nanosOfSecond;
    }

    /** Lets Jackson read the JSON back, as an application's tests and Java clients do. */
    @ConstructorProperties({"accessToken", "refreshToken", "expiresIn"})
    @SuppressWarnings("UnusedMethod")
    private Tokens(String accessToken, @Nullable String refreshToken, long expiresIn) {
        this(accessToken, refreshToken, expiresIn, 0);
    }

    /** Wraps tokens that exist, as for a test's stand-in for {@link Sessions}. */
    public static Tokens of(String accessToken, @Nullable String refreshToken, Duration expiresIn) {
        return new Tokens(accessToken, refreshToken, expiresIn.toSeconds(), expiresIn.toNanosPart());
    }

    /** The token to send with each request. */
    public String accessToken() {
        return accessToken;
    }

    /** The token for {@link Sessions#refresh}; null where refresh tokens are off. */
    public @Nullable String refreshToken() {
        return refreshToken;
    }

    /** How long the access token lasts from when it was issued. */
    public Duration expiresIn() {
        return Duration.ofSeconds(expiresIn, nanosOfSecond);
    }

    /**
     * The session of these tokens, as {@link GuardUser#sessionId()} gives it; empty if Guard did not issue them. It is
     * read from the access token, and so is not repeated in the JSON.
     *
     * @since 0.2.0
     */
    public String sessionId() {
        String[] parts = accessToken.split("\\.", -1);
        try {
            Matcher claims = SESSION_ID.matcher(
                    parts.length == 3
                            ? new String(Base64.getUrlDecoder().decode(parts[1]), StandardCharsets.UTF_8)
                            : "");
            return claims.lookingAt() ? claims.group(1) : "";
        } catch (IllegalArgumentException notBase64) {
            return "";
        }
    }

    /** {@link #accessToken()}, for JSON libraries. */
    public String getAccessToken() {
        return accessToken;
    }

    /** {@link #refreshToken()}, for JSON libraries. */
    public @Nullable String getRefreshToken() {
        return refreshToken;
    }

    /** {@link #expiresIn()} in seconds, for JSON libraries. */
    public long getExpiresIn() {
        return expiresIn;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tokens that
                && accessToken.equals(that.accessToken)
                && Objects.equals(refreshToken, that.refreshToken);
    }

    @Override
    public int hashCode() {
        return accessToken.hashCode();
    }

    /** Shows no token, so it is safe to log. */
    @Override
    public String toString() {
        return "Tokens[expiresIn=" + expiresIn() + "]";
    }
}
