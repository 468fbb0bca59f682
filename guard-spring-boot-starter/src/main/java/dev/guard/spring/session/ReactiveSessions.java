package dev.guard.spring.session;

import dev.guard.Refusal;
import dev.guard.session.AsyncSessions;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import dev.guard.session.SessionWatch;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.internal.reactive.Waits;
import dev.guard.spring.session.internal.reactive.CookieWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * {@link Sessions} for a WebFlux application, as a bean. Each call starts when its result is subscribed to, never blocks,
 * and fails with what the blocking method would throw. Unlike {@link AsyncSessions} it knows the request, so it sets and
 * clears the cookie, and goes on on the request's own event loop.
 *
 * @since 0.2.0
 */
public final class ReactiveSessions {
    private final AsyncSessions sessions;
    private final CookieWriter cookie;

    public ReactiveSessions(AsyncSessions sessions, CookieWriter cookie) {
        this.sessions = sessions;
        this.cookie = cookie;
    }

    /** See {@link Sessions#login}. */
    public Mono<Tokens> login(Login login) {
        return Waits.of(() -> sessions.login(login)).flatMap(cookie::issued);
    }

    /** See {@link Sessions#refresh}. */
    public Mono<Tokens> refresh(String refreshToken) {
        return Waits.of(() -> sessions.refresh(refreshToken)).flatMap(cookie::issued);
    }

    /** See {@link Sessions#logout}. */
    public Mono<Void> logout(GuardUser user) {
        return Waits.of(() -> sessions.logout(user)).then(cookie.loggedOut(user));
    }

    /** When the user's ban ends; empty if there is none. */
    public Mono<Instant> bannedUntil(String userId) {
        return Waits.of(() -> sessions.bannedUntil(userId)).flatMap(Mono::justOrEmpty);
    }

    /** See {@link Sessions#authenticate(String)}. */
    public Mono<GuardUser> authenticate(String accessToken) {
        return Waits.of(() -> sessions.authenticate(accessToken));
    }

    /** See {@link Sessions#kick(String)}. */
    public Mono<Void> kick(String userId) {
        return Waits.of(() -> sessions.kick(userId));
    }

    /** See {@link Sessions#kick(String, String)}. */
    public Mono<Boolean> kick(String userId, String sessionId) {
        return Waits.of(() -> sessions.kick(userId, sessionId));
    }

    /** See {@link Sessions#kickOthers(GuardUser)}. */
    public Mono<Void> kickOthers(GuardUser user) {
        return Waits.of(() -> sessions.kickOthers(user));
    }

    /** See {@link Sessions#ban(String, Duration)}. */
    public Mono<Void> ban(String userId, Duration duration) {
        return Waits.of(() -> sessions.ban(userId, duration));
    }

    /** See {@link Sessions#unban(String)}. */
    public Mono<Void> unban(String userId) {
        return Waits.of(() -> sessions.unban(userId));
    }

    /** See {@link Sessions#list(String)}. */
    public Mono<List<SessionInfo>> list(String userId) {
        return Waits.of(() -> sessions.list(userId));
    }

    /** See {@link Sessions#setRoles(String, Collection)}. */
    public Mono<Void> setRoles(String userId, Collection<String> roles) {
        return Waits.of(() -> sessions.setRoles(userId, roles));
    }

    /** See {@link Sessions#forAccount}. */
    public ReactiveSessions forAccount(String name) {
        return new ReactiveSessions(sessions.forAccount(name), cookie);
    }

    /** See {@link Sessions#setData}. */
    public Mono<Void> setData(String userId, String name, @Nullable Object value) {
        return Waits.of(() -> sessions.setData(userId, name, value));
    }

    /** See {@link Sessions#online}. */
    public Mono<SessionPage> online(@Nullable String cursor, int limit) {
        return Waits.of(() -> sessions.online(cursor, limit));
    }

    /**
     * Gives the reason once the user's session has ended, as {@link Sessions#watch} does. Cancelling closes the watch, so
     * {@code events.takeUntilOther(sessions.watch(user))} is all that a stream needs.
     */
    public Mono<Refusal> watch(GuardUser user) {
        return Mono.create(sink -> {
            SessionWatch watch = sessions.watch(user, sink::success);
            sink.onDispose(watch::close);
        });
    }
}
