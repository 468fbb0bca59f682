package dev.guard.session;

import java.io.ObjectStreamField;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The logged-in user, as of this request. It holds no token, and the getters serve JSON libraries and templates. */
public final class GuardUser implements Serializable {
    private static final long serialVersionUID = 1L;

    /** {@code data} is transient so that JSON libraries leave it out. Java's own serialization keeps it. */
    @SuppressWarnings("UnusedVariable")
    private static final ObjectStreamField[] serialPersistentFields = {
        new ObjectStreamField("id", String.class),
        new ObjectStreamField("username", String.class),
        new ObjectStreamField("sessionId", String.class),
        new ObjectStreamField("roles", Set.class),
        new ObjectStreamField("claims", Map.class),
        new ObjectStreamField("account", String.class),
        new ObjectStreamField("data", Map.class)
    };

    private static final String QUALIFIER = "account(";

    private final String id;
    private final String username;
    private final String sessionId;
    private final Set<String> roles;
    private final Map<String, String> claims;

    // These two are null in a user that 0.1.0 serialized.
    private final @Nullable String account;
    private final transient @Nullable Map<String, String> data;

    // A data binder builds a class from request parameters through a lone constructor, even a private one, or through
    // a factory that takes one string. So there are two constructors and no such factory.
    private GuardUser(Login login, String sessionId) {
        this(Sessions.DEFAULT_ACCOUNT, login, sessionId);
    }

    private GuardUser(String account, Login login, String sessionId) {
        this.id = login.userId();
        this.username = login.username();
        this.sessionId = sessionId;
        this.roles = login.roles();
        this.claims = login.claims();
        this.account = account;
        this.data = login.data();
    }

    /** The user that this login gives, as for a unit test. It starts no session. */
    public static GuardUser of(Login login, String sessionId) {
        return new GuardUser(login, sessionId);
    }

    /**
     * As {@link #of(Login, String)}, for a type of account.
     *
     * @since 0.2.0
     */
    public static GuardUser of(String account, Login login, String sessionId) {
        return new GuardUser(LoginValues.account(account), login, sessionId);
    }

    /** The id given at login. */
    public String id() {
        return id;
    }

    /**
     * The id as a number, exactly.
     *
     * @throws NumberFormatException if it is not one
     */
    public long idAsLong() {
        return Long.parseLong(id);
    }

    /** The name given at login; the id if there was none. */
    public String username() {
        return username;
    }

    /** Names this session, and cannot be used to log in. Empty for a user whom another framework logged in. */
    public String sessionId() {
        return sessionId;
    }

    /** The session's present roles, sorted; empty if it has none. */
    public Set<String> roles() {
        return roles;
    }

    /** Whether {@link #roles()} has exactly this one. */
    public boolean hasRole(String role) {
        return roles.contains(role);
    }

    /** A claim given at login, as text; null if there is none of that name. */
    public @Nullable String claim(String name) {
        return claims.get(name);
    }

    /** All claims given at login; empty if there were none. */
    public Map<String, String> claims() {
        return claims;
    }

    /**
     * The type of account, such as {@code staff}; {@value Sessions#DEFAULT_ACCOUNT} for the default one.
     *
     * @since 0.2.0
     */
    public String account() {
        return account == null ? Sessions.DEFAULT_ACCOUNT : account;
    }

    /**
     * Names the user among all types of account, as a limit's key and a gate's member do. It is the id in the default
     * account, and {@code account(staff):7} for staff 7. A default id that itself starts with {@code account(} is
     * qualified too, so no id can pass for another account's.
     *
     * @since 0.2.0
     */
    public String qualifiedId() {
        return account().equals(Sessions.DEFAULT_ACCOUNT) && !id.startsWith(QUALIFIER)
                ? id
                : QUALIFIER + account() + "):" + id;
    }

    /**
     * A value that the server keeps with this session; null if there is none of that name.
     *
     * @since 0.2.0
     */
    public @Nullable String data(String name) {
        return data().get(name.strip());
    }

    /**
     * All that the server keeps with this session, sorted by name. It is left out of the user's JSON.
     *
     * @since 0.2.0
     */
    public Map<String, String> data() {
        return data == null ? Map.of() : data;
    }

    /**
     * {@link #account()}.
     *
     * @since 0.2.0
     */
    public String getAccount() {
        return account();
    }

    /** {@link #id()}. */
    public String getId() {
        return id;
    }

    /** {@link #username()}. */
    public String getUsername() {
        return username;
    }

    /** {@link #sessionId()}. */
    public String getSessionId() {
        return sessionId;
    }

    /** {@link #roles()}. */
    public Set<String> getRoles() {
        return roles;
    }

    /** {@link #claims()}. */
    public Map<String, String> getClaims() {
        return claims;
    }

    /** Equal to the same user in the same session. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GuardUser that
                && account().equals(that.account())
                && id.equals(that.id)
                && sessionId.equals(that.sessionId);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, sessionId);
    }

    /** {@link #qualifiedId()} alone, so that a key built from the user is the same in all their sessions. */
    @Override
    public String toString() {
        return qualifiedId();
    }
}
