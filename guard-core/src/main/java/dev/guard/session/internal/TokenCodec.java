package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import io.jsonwebtoken.Claims;
import io.jsonwebtoken.ExpiredJwtException;
import io.jsonwebtoken.JwtBuilder;
import io.jsonwebtoken.JwtParser;
import io.jsonwebtoken.Jwts;
import java.time.Clock;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes and reads the JWTs. The same content always gives the same text, on every node. */
final class TokenCodec {
    enum Use {
        ACCESS("access"),
        REFRESH("refresh"),
        SERVICE("service");

        private final String claim;

        Use(String claim) {
            this.claim = claim;
        }
    }

    /** What a service's token says. */
    record Service(String name, Instant expiresAt) {}

    /** Programs that check a JWT's type, as Spring Security does, will not take a service's token for a user's. */
    private static final String SERVICE_TYPE = "guard-service+jwt";

    /** The last character of a signature has two spare bits. jjwt ignores them, which would give a token many forms. */
    private static final Pattern SHAPE = Pattern.compile("[\\w-]++\\.[\\w-]++\\.[\\w-]{42}[AEIMQUYcgkosw048]");

    private final TokenSettings settings;
    private final Clock clock;
    private final SigningKeys keys;
    private final JwtParser parser;

    /** Follows the use in the tokens of any account but the default one, as in {@code access:staff}. */
    private final String accountSuffix;

    TokenCodec(TokenSettings settings, Clock clock) {
        this(Sessions.DEFAULT_ACCOUNT, settings, clock);
    }

    TokenCodec(String account, TokenSettings settings, Clock clock) {
        this.accountSuffix = account.equals(Sessions.DEFAULT_ACCOUNT) ? "" : ":" + account;
        this.settings = settings;
        this.clock = clock;
        this.keys = new SigningKeys(settings.secrets());
        this.parser = Jwts.parser()
                .keyLocator(keys)
                .clock(() -> Date.from(clock.instant()))
                .build();
    }

    String write(Use use, TokenContent content, Instant issuedAt) {
        Login login = content.login();
        JwtBuilder token = Jwts.builder()
                .header()
                .keyId(keys.signingId())
                .and()
                .claim("use", use.claim + accountSuffix)
                .claim("sid", content.sessionId())
                .subject(login.userId())
                .issuedAt(Date.from(issuedAt))
                .expiration(Date.from(content.expiresAt()))
                .claim("gen", content.generation() == 0 ? null : content.generation())
                .claim("name", login.username().equals(login.userId()) ? null : login.username())
                .claim("ext", login.claims().isEmpty() ? null : login.claims());
        return sign(token);
    }

    /** It has neither a subject nor a session, so nothing that looks for a user finds one in it. */
    String write(Service service) {
        return sign(Jwts.builder()
                .header()
                .keyId(keys.signingId())
                .type(SERVICE_TYPE)
                .and()
                .claim("use", Use.SERVICE.claim)
                .claim("svc", service.name())
                .issuedAt(Date.from(clock.instant()))
                .expiration(Date.from(service.expiresAt())));
    }

    private String sign(JwtBuilder token) {
        token.claim("realm", orNull(settings.realm())).issuer(orNull(settings.issuer()));
        if (!settings.audience().isEmpty()) {
            token.audience().add(settings.audience()).and();
        }
        return token.signWith(keys.signingKey(), Jwts.SIG.HS256).compact();
    }

    /** Refuses with {@code token_invalid} or {@code token_expired}. */
    TokenContent read(Use use, String token) {
        TokenContent content = read(use, token, TokenCodec::contentOf);
        refuseIfExpired(content);
        return content;
    }

    /** Refuses with {@code token_invalid}, and leaves the time to the caller. */
    Service readService(String token) {
        return read(
                Use.SERVICE,
                token,
                claims -> new Service(
                        Objects.requireNonNull(claims.get("svc", String.class)),
                        claims.getExpiration().toInstant()));
    }

    private <T> T read(Use use, String token, Function<Claims, T> reader) {
        if (token.length() > Tokens.MAX_LENGTH || !SHAPE.matcher(token).matches()) {
            throw GuardException.of(Refusal.TOKEN_INVALID);
        }
        try {
            Claims claims = verifiedClaims(token);
            if (!isOurs(use, claims)) {
                throw new IllegalArgumentException("Not a token for this use");
            }
            return reader.apply(claims);
        } catch (RuntimeException malformed) {
            // The exception's message may quote the token, so it is neither logged nor kept as the cause.
            throw GuardException.of(Refusal.TOKEN_INVALID);
        }
    }

    void refuseIfExpired(TokenContent content) {
        if (clock.millis() >= content.expiresAt().toEpochMilli()) {
            throw GuardException.of(Refusal.TOKEN_EXPIRED);
        }
    }

    /**
     * Returns the claims of an expired token too, so that a token that is expired and also wrong in another way is
     * refused as invalid. This is safe because jjwt checks the signature before the time.
     */
    private Claims verifiedClaims(String token) {
        try {
            return parser.parseSignedClaims(token).getPayload();
        } catch (ExpiredJwtException expired) {
            return expired.getClaims();
        }
    }

    private boolean isOurs(Use use, Claims claims) {
        Set<String> audience = Objects.requireNonNullElse(claims.getAudience(), Set.of());
        return (use.claim + accountSuffix).equals(claims.get("use"))
                && Objects.equals(orNull(settings.realm()), claims.get("realm"))
                && Objects.equals(orNull(settings.issuer()), claims.getIssuer())
                && (settings.audience().isEmpty() ? audience.isEmpty() : audience.contains(settings.audience()));
    }

    private static TokenContent contentOf(Claims claims) {
        String sessionId = claims.get("sid", String.class);
        if (!RandomIds.isWellFormed(sessionId)) {
            throw new IllegalArgumentException("Not the id of a session");
        }
        Login login = Login.of(claims.getSubject()).username(claims.get("name", String.class));
        if (claims.get("ext") instanceof Map<?, ?> extra) {
            for (Map.Entry<?, ?> claim : extra.entrySet()) {
                login = login.claim(String.valueOf(claim.getKey()), claim.getValue());
            }
        }
        long generation = Objects.requireNonNullElse(claims.get("gen", Long.class), 0L);
        return new TokenContent(login, sessionId, claims.getExpiration().toInstant(), generation);
    }

    private static @Nullable String orNull(String text) {
        return text.isEmpty() ? null : text;
    }
}
