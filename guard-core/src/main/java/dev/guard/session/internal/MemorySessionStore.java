package dev.guard.session.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.WriteExpiry;
import dev.guard.session.Login;
import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sessions in this node's memory, by the rules of {@code operations.lua}. No call is ever replayed here. */
final class MemorySessionStore implements SessionStore {
    private final SessionPolicy policy;
    private final Clock clock;
    private final Cache<String, UserRecord> records;

    /** The ids of the records, sorted for {@link #online}. An id is added and removed under its record's lock. */
    private final NavigableSet<String> userIds = new ConcurrentSkipListSet<>();

    MemorySessionStore(SessionPolicy policy, Clock clock) {
        this.policy = policy;
        this.clock = clock;
        long start = clock.millis();
        this.records = Caffeine.newBuilder()
                .ticker(() -> TimeUnit.MILLISECONDS.toNanos(clock.millis() - start))
                .expireAfter(
                        new WriteExpiry<String, UserRecord>(record -> Duration.ofMillis(record.expiry() - record.now)))
                .evictionListener((userId, record, cause) -> userIds.remove(userId))
                .build();
    }

    void clear() {
        userIds.clear();
        records.invalidateAll();
    }

    @Override
    public CompletableFuture<List<Ended>> login(Login login, String sessionId) {
        return update(login.userId(), record -> {
            record.refuseIfBanned();
            List<LiveSession> competing =
                    sessionsWhere(record, session -> !policy.perDevice() || session.isOn(login.device()));
            List<LiveSession> replaced = competing.subList(0, Math.max(0, competing.size() + 1 - policy.maxSessions()));
            if (replaced.isEmpty() && record.sessions.size() >= SessionPolicy.MOST_SESSIONS) {
                replaced = record.sessions.subList(0, 1);
            }
            if (policy.refuseAtLimit() && !replaced.isEmpty()) {
                throw GuardException.of(Refusal.SESSION_LIMIT);
            }
            List<Ended> ended = record.end(replaced, Refusal.SESSION_REPLACED);
            record.sessions.add(new LiveSession(sessionId, login, policy, record.now));
            return ended;
        });
    }

    @Override
    public CompletableFuture<Kept> check(String userId, String sessionId) {
        return update(userId, record -> {
            LiveSession session = record.live(sessionId);
            session.use(record.now);
            return new Kept(session.roles, session.data);
        });
    }

    @Override
    public CompletableFuture<?> peek(String userId, String sessionId) {
        return update(userId, record -> record.live(sessionId));
    }

    @Override
    public CompletableFuture<RefreshResult> refresh(
            String userId, String sessionId, long generation, Instant issuedAt, Duration grace) {
        return update(userId, record -> {
            LiveSession session = record.live(sessionId);
            long behind = session.tokens.generation() - generation;
            if (behind <= 0) {
                session.tokens = new NextTokens(generation + 1, issuedAt);
                session.rotatedAt = record.now;
                session.use(record.now);
            } else if (behind > 1 || record.now >= session.rotatedAt + grace.toMillis()) {
                return record.end(List.of(session), Refusal.SESSION_REVOKED).get(0);
            }
            return session.tokens;
        });
    }

    @Override
    public CompletableFuture<List<Ended>> close(String userId, String sessionId, boolean revoked) {
        Refusal reason = revoked ? Refusal.SESSION_REVOKED : Refusal.SESSION_ENDED;
        return update(
                userId, record -> record.end(sessionsWhere(record, session -> session.id.equals(sessionId)), reason));
    }

    @Override
    public CompletableFuture<List<Ended>> kick(String userId, @Nullable String spared) {
        return update(userId, record -> {
            if (spared != null) {
                record.live(spared);
            }
            return record.end(sessionsWhere(record, session -> !session.id.equals(spared)), Refusal.SESSION_REVOKED);
        });
    }

    @Override
    public CompletableFuture<List<Ended>> ban(String userId, Duration duration) {
        return update(userId, record -> {
            record.bannedUntil = record.now + duration.toMillis();
            return record.end(record.sessions, Refusal.SESSION_REVOKED);
        });
    }

    @Override
    public CompletableFuture<?> unban(String userId) {
        return update(userId, record -> record.bannedUntil = 0);
    }

    @Override
    public CompletableFuture<?> setRoles(String userId, Collection<String> roles) {
        return update(userId, record -> {
            record.sessions.forEach(session -> session.roles = roles);
            return record;
        });
    }

    @Override
    public CompletableFuture<View> view(String userId) {
        return update(
                userId,
                record -> new View(
                        record.now < record.bannedUntil ? Instant.ofEpochMilli(record.bannedUntil) : null,
                        record.sessions.stream()
                                .map(session -> session.describe(userId))
                                .toList(),
                        List.of()));
    }

    @Override
    public CompletableFuture<?> setData(String userId, String name, @Nullable String value) {
        return update(userId, record -> {
            // Every session's new data is made first, so that a refusal changes none.
            List<Map<String, String>> changed = record.sessions.stream()
                    .map(session -> Names.dataWith(session.data, name, value))
                    .toList();
            for (int i = 0; i < changed.size(); i++) {
                record.sessions.get(i).data = changed.get(i);
            }
            return record;
        });
    }

    /** Sorted by user and then by session. A cursor is the last session's id, and its user's in Base64. */
    @Override
    public CompletableFuture<SessionPage> online(String cursor, int limit) {
        String lastUser = cursor.isEmpty() ? "" : userIn(cursor);
        String lastSession = cursor.isEmpty() ? "" : cursor.substring(0, cursor.indexOf('.'));
        List<SessionInfo> found = new ArrayList<>();
        for (String userId : userIds.tailSet(lastUser, true)) {
            view(userId).join().sessions().stream()
                    .filter(session ->
                            !userId.equals(lastUser) || session.sessionId().compareTo(lastSession) > 0)
                    .sorted(Comparator.comparing(SessionInfo::sessionId))
                    .forEach(found::add);
            if (found.size() > limit) {
                SessionInfo last = found.get(limit - 1);
                String user = Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(last.userId().getBytes(UTF_8));
                return CompletableFuture.completedFuture(
                        new SessionPage(found.subList(0, limit), last.sessionId() + "." + user));
            }
        }
        return CompletableFuture.completedFuture(new SessionPage(found, null));
    }

    private static String userIn(String cursor) {
        if (!cursor.matches("[\\w-]{22}\\.[\\w-]{2,1024}")) {
            throw SessionStore.badCursor();
        }
        try {
            return new String(Base64.getUrlDecoder().decode(cursor.substring(cursor.indexOf('.') + 1)), UTF_8);
        } catch (IllegalArgumentException notBase64) {
            throw SessionStore.badCursor();
        }
    }

    private static List<LiveSession> sessionsWhere(UserRecord record, Predicate<LiveSession> test) {
        return record.sessions.stream().filter(test).toList();
    }

    /** Runs the step under the user's lock, and keeps the record only if something in it still matters. */
    private <T> CompletableFuture<T> update(String userId, Function<UserRecord, T> step) {
        List<T> result = new ArrayList<>(1);
        records.asMap().compute(userId, (id, stored) -> {
            UserRecord record = stored == null ? new UserRecord() : stored;
            record.advanceTo(clock.millis());
            result.add(step.apply(record));
            if (record.expiry() <= record.now) {
                userIds.remove(id);
                return null;
            } else if (stored == null && policy.listOnline()) {
                userIds.add(id);
            }
            return record;
        });
        return CompletableFuture.completedFuture(result.get(0));
    }
}
