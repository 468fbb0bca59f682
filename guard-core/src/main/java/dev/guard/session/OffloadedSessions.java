package dev.guard.session;

import dev.guard.Refusal;
import dev.guard.internal.support.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls an application's own {@link Sessions}, which may block, on other threads. */
final class OffloadedSessions implements AsyncSessions {
    private final Workers workers;
    private final Sessions sessions;

    OffloadedSessions(Sessions sessions) {
        this(sessions, new Workers("guard-sessions"));
    }

    private OffloadedSessions(Sessions sessions, Workers workers) {
        this.sessions = sessions;
        this.workers = workers;
    }

    @Override
    public CompletableFuture<Tokens> login(Login login) {
        return workers.call(() -> sessions.login(login));
    }

    @Override
    public CompletableFuture<GuardUser> authenticate(String accessToken) {
        return workers.call(() -> sessions.authenticate(accessToken));
    }

    @Override
    public CompletableFuture<Tokens> refresh(String refreshToken) {
        return workers.call(() -> sessions.refresh(refreshToken));
    }

    @Override
    public CompletableFuture<Void> logout(GuardUser user) {
        return workers.run(() -> sessions.logout(user));
    }

    @Override
    public CompletableFuture<Void> kick(String userId) {
        return workers.run(() -> sessions.kick(userId));
    }

    @Override
    public CompletableFuture<Boolean> kick(String userId, String sessionId) {
        return workers.call(() -> sessions.kick(userId, sessionId));
    }

    @Override
    public CompletableFuture<Void> kickOthers(GuardUser user) {
        return workers.run(() -> sessions.kickOthers(user));
    }

    @Override
    public CompletableFuture<Void> ban(String userId, Duration duration) {
        return workers.run(() -> sessions.ban(userId, duration));
    }

    @Override
    public CompletableFuture<Void> unban(String userId) {
        return workers.run(() -> sessions.unban(userId));
    }

    @Override
    public CompletableFuture<Optional<Instant>> bannedUntil(String userId) {
        return workers.call(() -> sessions.bannedUntil(userId));
    }

    @Override
    public CompletableFuture<List<SessionInfo>> list(String userId) {
        return workers.call(() -> sessions.list(userId));
    }

    @Override
    public CompletableFuture<Void> setRoles(String userId, Collection<String> roles) {
        return workers.run(() -> sessions.setRoles(userId, roles));
    }

    @Override
    public CompletableFuture<Void> setData(String userId, String name, @Nullable Object value) {
        return workers.run(() -> sessions.setData(userId, name, value));
    }

    @Override
    public CompletableFuture<SessionPage> online(@Nullable String cursor, int limit) {
        return workers.call(() -> sessions.online(cursor, limit));
    }

    @Override
    public SessionWatch watch(GuardUser user, Consumer<Refusal> listener) {
        return sessions.watch(user, listener);
    }

    @Override
    public AsyncSessions forAccount(String name) {
        return new OffloadedSessions(sessions.forAccount(name), workers);
    }
}
