package dev.guard.session.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.session.Sessions;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a token that Guard has just issued says of itself. Nothing is verified, so this must never judge a request.
 *
 * @param lifetime from when it was issued until it expires
 */
public record IssuedToken(String account, Duration lifetime) {
    /** The claims that {@link TokenCodec} writes first. A quote in the user's id is escaped, so the id cannot end the match. */
    private static final Pattern START = Pattern.compile(
            "\\{\"use\":\"\\w+(?::([\\w-]+))?\",\"sid\":\"[\\w-]+\",.*?\",\"iat\":(\\d{1,12}),\"exp\":(\\d{1,12})",
            Pattern.DOTALL);

    /** Empty for any other text. */
    public static Optional<IssuedToken> of(String token) {
        String[] parts = token.split("\\.", -1);
        if (parts.length != 3) {
            return Optional.empty();
        }
        Matcher claims;
        try {
            claims = START.matcher(new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
        if (!claims.lookingAt()) {
            return Optional.empty();
        }
        return Optional.of(new IssuedToken(
                Objects.requireNonNullElse(claims.group(1), Sessions.DEFAULT_ACCOUNT),
                Duration.ofSeconds(Long.parseLong(claims.group(3)) - Long.parseLong(claims.group(2)))));
    }
}
