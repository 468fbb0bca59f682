package dev.guard.spring.session.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.session.internal.AccountSettings;
import dev.guard.session.internal.SessionPolicy;
import dev.guard.session.internal.TokenSettings;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.SessionProperties.AtLimit;
import dev.guard.spring.session.internal.SessionProperties.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Turns the properties into the core's settings. One that cannot be right is recorded as a mistake, and a harmless value
 * stands in for it, so that start-up goes on to find the other mistakes before it stops.
 */
public final class AuthSettings {
    public static final String HOW_TO_MAKE_A_SECRET =
            "Make a secret with \"openssl rand -base64 32\", and give it to every"
                    + " node as guard.auth.secret, such as through the environment variable GUARD_AUTH_SECRET.";

    private final GuardAuthProperties properties;
    private final List<ConfiguredAccount> configured;
    private final Environment environment;
    private final SetupMistakes mistakes;

    public AuthSettings(
            GuardAuthProperties properties,
            SessionProperties defaults,
            Environment environment,
            SetupMistakes mistakes) {
        this.mistakes = mistakes;
        this.properties = properties;
        this.configured = ConfiguredAccount.all(properties, defaults, environment, mistakes);
        this.environment = environment;
    }

    /** It needs Spring's web classes. */
    public WebAccounts webAccounts() {
        return new WebAccounts(properties, configured, mistakes);
    }

    public List<AccountSettings> accounts() {
        return configured.stream()
                .map(account -> new AccountSettings(
                        account.name(), policy(account.prefix(), account.settings()), tokens(account)))
                .toList();
    }

    private SessionPolicy policy(String prefix, SessionProperties account) {
        if (account.getMaxWatches() < 1) {
            mistakes.add(prefix + ".max-watches is " + account.getMaxWatches() + ".", "Set it to 1 or more.");
        }
        Duration idle = account.getIdleTimeout();
        return new SessionPolicy(
                duration(prefix + ".token-ttl", account.getTokenTtl(), Duration.ofSeconds(1)),
                idle.isZero() ? idle : duration(prefix + ".idle-timeout", idle, Duration.ofSeconds(1)),
                maxSessions(prefix, account.getMaxSessions().strip()),
                account.getMaxSessionsPer() == Scope.DEVICE,
                account.getOnSessionLimit() == AtLimit.REFUSE,
                account.isListOnline(),
                Math.max(1, account.getMaxWatches()));
    }

    /** The default account's. */
    public TokenSettings tokens() {
        return tokens(configured.get(0));
    }

    private TokenSettings tokens(ConfiguredAccount account) {
        List<String> secrets = new ArrayList<>(List.of(secret("secret", properties.secret())));
        secrets.addAll(acceptedSecrets());
        if (properties.tokenCacheSize() < 0) {
            mistakes.add("guard.auth.token-cache-size is " + properties.tokenCacheSize() + ".", "Set it to 0 or more.");
        }
        return new TokenSettings(
                secrets,
                properties.issuer().strip(),
                properties.audience().strip(),
                properties.realm().strip(),
                refresh(account.prefix(), account.settings().getRefresh()),
                Math.max(0, properties.tokenCacheSize()));
    }

    private List<String> acceptedSecrets() {
        List<String> secrets = new ArrayList<>(properties.acceptedSecrets());
        secrets.removeIf(String::isEmpty); // so that ${OLD_SECRET:} may stay between rotations
        String text = Binder.get(environment)
                .bind("guard.auth.accepted-secrets", String.class)
                .orElse("");
        boolean fromText = !secrets.isEmpty() && secrets.equals(List.of(StringUtils.tokenizeToStringArray(text, ",")));
        String name = fromText && secrets.size() > 1
                ? "accepted-secrets (split at commas: give a secret that has one as accepted-secrets[0])"
                : "accepted-secrets";
        secrets.replaceAll(secret -> secret(name, secret));
        if (fromText) {
            // Boot has split and trimmed the text, but as guard.auth.secret it signed whole, with any final newline.
            secrets.add(secret(name, text));
        }
        return secrets;
    }

    private TokenSettings.@Nullable Refresh refresh(String prefix, SessionProperties.Refresh refresh) {
        if (!refresh.isEnabled()) {
            return null;
        }
        return new TokenSettings.Refresh(
                duration(prefix + ".refresh.access-token-ttl", refresh.getAccessTokenTtl(), Duration.ofSeconds(1)),
                duration(prefix + ".refresh.grace", refresh.getGrace(), Duration.ZERO));
    }

    private String secret(String name, @Nullable String secret) {
        if (secret == null || secret.isBlank()) {
            mistakes.add(
                    "The login is configured under guard.auth, but guard.auth." + name + " has no value.",
                    HOW_TO_MAKE_A_SECRET);
            return UUID.randomUUID().toString();
        }
        if (secret.matches("\\$\\{.*}") && !mistakes.isEmpty()) {
            return UUID.randomUUID().toString(); // Binding has reported the placeholder, and its length says nothing.
        }
        int bytes = secret.getBytes(UTF_8).length;
        if (bytes < TokenSettings.SHORTEST_SECRET_BYTES) {
            mistakes.add(
                    "guard.auth." + name + " has " + bytes + " bytes, and needs " + TokenSettings.SHORTEST_SECRET_BYTES
                            + " or more.",
                    HOW_TO_MAKE_A_SECRET);
            return UUID.randomUUID().toString();
        }
        return secret;
    }

    private int maxSessions(String prefix, String text) {
        if (text.equalsIgnoreCase("unlimited") || text.equals("-1")) {
            return SessionPolicy.MOST_SESSIONS;
        }
        int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (number < 1 || number > SessionPolicy.MOST_SESSIONS) {
            mistakes.add(
                    prefix + ".max-sessions is '" + text + "'.",
                    "Set it to a number from 1 to " + SessionPolicy.MOST_SESSIONS + ", or to unlimited.");
            return 1;
        }
        return number;
    }

    private Duration duration(String property, Duration value, Duration min) {
        if (value.compareTo(min) < 0 || value.compareTo(SessionPolicy.LONGEST) > 0) {
            mistakes.add(property + " is " + value + ".", "Set it between " + min.toSeconds() + "s and 100 years.");
            return Duration.ofMinutes(1);
        }
        return value;
    }
}
