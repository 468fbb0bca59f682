package dev.guard.spring.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.Tokens;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.request.HeaderLists;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ResponseCookie;
import org.springframework.util.StringUtils;

/** The optional cookie that carries the access token. */
final class SessionCookie {
    private final SessionProperties.Cookie settings;
    private final String name;
    private final CrossSiteWrites crossSite;

    private final Duration usualLifetime;

    SessionCookie(ConfiguredAccount account, SetupMistakes mistakes) {
        String property = account.prefix() + ".cookie";
        this.settings = account.settings().getCookie();
        this.usualLifetime = account.settings().getTokenTtl();
        this.name = TokenFinder.name(property + ".name", settings.getName(), mistakes);
        this.crossSite = new CrossSiteWrites(property + ".trusted-origins", settings.getTrustedOrigins(), mistakes);
        try {
            header("", Duration.ZERO);
        } catch (IllegalArgumentException e) {
            mistakes.add(
                    property + " makes no valid cookie: " + e.getMessage() + ".",
                    "Correct " + property + ".domain or " + property + ".path.");
        }
    }

    String name() {
        return name;
    }

    boolean isEnabled() {
        return settings.isEnabled();
    }

    /** The values that are not empty, in the order in which they were sent. */
    List<String> tokensIn(TokenRequest request) {
        if (!settings.isEnabled()) {
            return List.of();
        }
        List<String> values = request.cookies(name).stream()
                .filter(StringUtils::hasText)
                .map(HeaderLists::unquoted)
                .toList();
        if (!values.isEmpty() && crossSite.includes(request)) {
            throw GuardException.of(Refusal.FORBIDDEN, "A request from another origin may not write with the cookie");
        }
        return values;
    }

    /**
     * The {@code Set-Cookie} value for a login or a refresh. A cross-site request gets none, or another site's form
     * could log the browser in to an account of that site's choosing.
     *
     * @param lifetime the session's, if it is known. The cookie outlives the access token in it, so that the browser is told
     *     {@code token_expired} and knows to refresh.
     */
    Optional<String> toSet(Tokens tokens, @Nullable Duration lifetime, TokenRequest request) {
        return settings.isEnabled() && !crossSite.includes(request)
                ? Optional.of(header(tokens.accessToken(), lifetime == null ? usualLifetime : lifetime))
                : Optional.empty();
    }

    /** The {@code Set-Cookie} value for a logout. */
    Optional<String> toClear() {
        return settings.isEnabled() ? Optional.of(header("", Duration.ZERO)) : Optional.empty();
    }

    private String header(String value, Duration life) {
        return ResponseCookie.from(name, value)
                .httpOnly(true)
                .secure(settings.isSecure())
                .sameSite(StringUtils.capitalize(settings.getSameSite().name().toLowerCase(Locale.ROOT)))
                .path(settings.getPath().strip())
                .domain(settings.getDomain().strip())
                .maxAge(life)
                .build()
                .toString();
    }
}
