package dev.guard.spring.session.internal;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings that each type of account has for itself. The bean has the default account's. It is no record, because
 * Boot can bind a further account's settings over inherited ones only through setters.
 */
@ConfigurationProperties("guard.auth")
public class SessionProperties {
    /** Which routes need a login: all that are not public, or only those with a RequireLogin annotation. */
    private Mode mode = Mode.ALL;

    /** Path patterns that need no login, without the context path. */
    private List<String> publicPaths = new ArrayList<>();

    /** A session's whole life. Neither use nor a refresh extends it. */
    private Duration tokenTtl = Duration.ofDays(7);

    /** How long a session may go unused before it ends. Zero is no limit. */
    private Duration idleTimeout = Duration.ZERO;

    /** How many sessions a user may have: 1 to 256, or "unlimited", which stops at 256. */
    private String maxSessions = "1";

    /** Whether max-sessions counts all of a user's sessions, or those on each type of device. */
    private Scope maxSessionsPer = Scope.USER;

    /** What a login does when the user already has max-sessions. */
    private AtLimit onSessionLimit = AtLimit.END_OLDEST;

    /** Whether logins are indexed for Sessions.online. Turning it off saves memory in Redis. */
    private boolean listOnline = true;

    /** How many calls of Sessions.watch a node keeps open. The streams that Guard closes by itself do not count. */
    private int maxWatches = 10_000;

    private final Refresh refresh = new Refresh();

    private final Cookie cookie = new Cookie();

    public Mode getMode() {
        return mode;
    }

    public void setMode(Mode mode) {
        this.mode = mode;
    }

    public List<String> getPublicPaths() {
        return publicPaths;
    }

    public void setPublicPaths(List<String> publicPaths) {
        this.publicPaths = publicPaths;
    }

    public Duration getTokenTtl() {
        return tokenTtl;
    }

    public void setTokenTtl(Duration tokenTtl) {
        this.tokenTtl = tokenTtl;
    }

    public Duration getIdleTimeout() {
        return idleTimeout;
    }

    public void setIdleTimeout(Duration idleTimeout) {
        this.idleTimeout = idleTimeout;
    }

    public String getMaxSessions() {
        return maxSessions;
    }

    public void setMaxSessions(String maxSessions) {
        this.maxSessions = maxSessions;
    }

    public Scope getMaxSessionsPer() {
        return maxSessionsPer;
    }

    public void setMaxSessionsPer(Scope maxSessionsPer) {
        this.maxSessionsPer = maxSessionsPer;
    }

    public AtLimit getOnSessionLimit() {
        return onSessionLimit;
    }

    public void setOnSessionLimit(AtLimit onSessionLimit) {
        this.onSessionLimit = onSessionLimit;
    }

    public boolean isListOnline() {
        return listOnline;
    }

    public void setListOnline(boolean listOnline) {
        this.listOnline = listOnline;
    }

    public int getMaxWatches() {
        return maxWatches;
    }

    public void setMaxWatches(int maxWatches) {
        this.maxWatches = maxWatches;
    }

    public Refresh getRefresh() {
        return refresh;
    }

    public Cookie getCookie() {
        return cookie;
    }

    /** Which routes need a login. */
    enum Mode {
        /** All that are not public. */
        ALL,
        /** Only those that ask for it. */
        ANNOTATED
    }

    /** What the session limit counts. */
    enum Scope {
        /** All of a user's sessions. */
        USER,
        /** A user's sessions on one type of device. */
        DEVICE
    }

    /** What a login does at the session limit. */
    enum AtLimit {
        /** It takes the place of the oldest session. */
        END_OLDEST,
        /** It is refused. */
        REFUSE
    }

    /** When browsers send the cookie from another site. */
    enum SameSite {
        /** On following a link. */
        LAX,
        /** Never. */
        STRICT
    }

    /** Refresh tokens. */
    public static class Refresh {
        /** Whether a login gives a short access token and a refresh token. */
        private boolean enabled = false;

        /** How long an access token lasts when refresh tokens are on. */
        private Duration accessTokenTtl = Duration.ofMinutes(15);

        /** How long a used refresh token still gives the same successor. Use after that ends the session. */
        private Duration grace = Duration.ofSeconds(10);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public Duration getAccessTokenTtl() {
            return accessTokenTtl;
        }

        public void setAccessTokenTtl(Duration accessTokenTtl) {
            this.accessTokenTtl = accessTokenTtl;
        }

        public Duration getGrace() {
            return grace;
        }

        public void setGrace(Duration grace) {
            this.grace = grace;
        }
    }

    /** The token in an HttpOnly cookie. */
    static class Cookie {
        /** Whether a login also sets an HttpOnly cookie, which is then accepted in place of the header. */
        private boolean enabled = false;

        /** The cookie's name. */
        private String name = "guard_token";

        /** The cookie's path. */
        private String path = "/";

        /** The cookie's domain. Empty keeps it to the host that set it. */
        private String domain = "";

        /** Whether browsers send the cookie over HTTPS only. */
        private boolean secure = true;

        /** The cookie's SameSite attribute. */
        private SameSite sameSite = SameSite.LAX;

        /** Other origins that may write with the cookie, such as https://app.example.com. */
        private List<String> trustedOrigins = new ArrayList<>();

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public String getPath() {
            return path;
        }

        public void setPath(String path) {
            this.path = path;
        }

        public String getDomain() {
            return domain;
        }

        public void setDomain(String domain) {
            this.domain = domain;
        }

        public boolean isSecure() {
            return secure;
        }

        public void setSecure(boolean secure) {
            this.secure = secure;
        }

        public SameSite getSameSite() {
            return sameSite;
        }

        public void setSameSite(SameSite sameSite) {
            this.sameSite = sameSite;
        }

        public List<String> getTrustedOrigins() {
            return trustedOrigins;
        }

        public void setTrustedOrigins(List<String> trustedOrigins) {
            this.trustedOrigins = trustedOrigins;
        }
    }
}
