package dev.guard.session;

import dev.guard.internal.redis.Backend;
import dev.guard.session.internal.AccountSettings;
import dev.guard.session.internal.SessionPolicy;
import dev.guard.session.internal.StoredSessions;
import dev.guard.session.internal.TokenSettings;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The settings of a test's nodes, and the events that those nodes announced. */
public final class Setup {
    public static final String SECRET = "a-secret-for-tests-that-is-long-enough-even-for-HS512-0123456789";
    static final Duration LIFETIME = Duration.ofDays(7);
    static final Duration ACCESS_LIFETIME = Duration.ofMinutes(15);
    static final Duration STAFF_LIFETIME = Duration.ofHours(8);
    static final Duration GRACE = Duration.ofSeconds(10);

    final Queue<SessionEvent> events = new ConcurrentLinkedQueue<>();

    Duration idleTimeout = Duration.ZERO;
    int maxSessions = 1;
    boolean perDevice;
    boolean refuseAtLimit;
    boolean refresh;
    boolean listOnline = true;
    int maxWatches = SessionPolicy.DEFAULT_MAX_WATCHES;
    List<String> secrets = List.of(SECRET);
    String issuer = "";
    String audience = "";
    String realm = "";

    /** A node with the settings as they are now. */
    public Sessions on(Backend backend) {
        TokenSettings.Refresh rotation = refresh ? new TokenSettings.Refresh(ACCESS_LIFETIME, GRACE) : null;
        SessionPolicy policy =
                new SessionPolicy(LIFETIME, idleTimeout, maxSessions, perDevice, refuseAtLimit, listOnline, maxWatches);
        SessionPolicy staff = new SessionPolicy(
                STAFF_LIFETIME, Duration.ZERO, 2, false, false, true, SessionPolicy.DEFAULT_MAX_WATCHES);
        TokenSettings tokens = new TokenSettings(secrets, issuer, audience, realm, rotation, 1000);
        return StoredSessions.of(
                backend,
                List.of(
                        new AccountSettings(Sessions.DEFAULT_ACCOUNT, policy, tokens),
                        new AccountSettings("staff", staff, tokens)),
                events::add);
    }

    /** {@code "ok"}, or why the node refuses the access token. */
    static String check(Sessions node, Tokens tokens) {
        return Race.outcome(() -> node.authenticate(tokens.accessToken()));
    }
}
