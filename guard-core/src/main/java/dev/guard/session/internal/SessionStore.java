package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.Login;
import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps each user's sessions. Every method is atomic, and refuses with a {@link GuardException}: thrown, or in its future. */
interface SessionStore {
    /** Returns the sessions that the new one replaced. */
    CompletableFuture<List<Ended>> login(Login login, String sessionId);

    /** Returns what is kept with a live session, and counts as its use. */
    CompletableFuture<Kept> check(String userId, String sessionId);

    /** Refuses as {@link #check} does, but does not count as use. */
    CompletableFuture<?> peek(String userId, String sessionId);

    /** Takes a refresh token of this generation. {@code issuedAt} is the successor's, if this call is the first. */
    CompletableFuture<RefreshResult> refresh(
            String userId, String sessionId, long generation, Instant issuedAt, Duration grace);

    /** Ends one session: as revoked, or else as logged out. */
    CompletableFuture<List<Ended>> close(String userId, String sessionId, boolean revoked);

    /** Ends all sessions but the spared one, which must be live. */
    CompletableFuture<List<Ended>> kick(String userId, @Nullable String spared);

    CompletableFuture<List<Ended>> ban(String userId, Duration duration);

    CompletableFuture<?> unban(String userId);

    CompletableFuture<?> setRoles(String userId, Collection<String> roles);

    /** A null value removes the name. */
    CompletableFuture<?> setData(String userId, String name, @Nullable String value);

    CompletableFuture<View> view(String userId);

    /** The cursor is empty for the first page. */
    CompletableFuture<SessionPage> online(String cursor, int limit);

    static GuardException badCursor() {
        return GuardException.of(Refusal.INVALID_REQUEST, "The cursor is not one that a page of online sessions gave");
    }

    static GuardException banned(long until, long now) {
        return GuardException.of(Refusal.ACCOUNT_BANNED)
                .withRetryAfter(Duration.ofMillis(Math.max(1, until - now)))
                .withProperty(
                        "bannedUntil",
                        Instant.ofEpochMilli(Math.max(until, now)).toString());
    }

    record Kept(Collection<String> roles, Map<String, String> data) {}

    sealed interface RefreshResult {}

    /** What the next pair of tokens is made from. */
    record NextTokens(long generation, Instant issuedAt) implements RefreshResult {}

    /** A session that the call ended. */
    record Ended(String sessionId, String device) implements RefreshResult {}

    /** One user's record. {@code others} has the ids of the live sessions whose secret this node does not accept. */
    record View(@Nullable Instant bannedUntil, List<SessionInfo> sessions, List<String> others) {}
}
