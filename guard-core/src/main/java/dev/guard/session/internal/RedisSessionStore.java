package dev.guard.session.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.redis.WaitingRunner;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.KeyText;
import dev.guard.session.Login;
import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import dev.guard.session.Sessions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sessions in Redis, one string for each user. {@code record.lua} has the format. */
final class RedisSessionStore implements SessionStore {
    private static final Script CHECK = Script.load(RedisSessionStore.class, "record.lua", "check.lua");
    private static final Script VIEW = Script.load(RedisSessionStore.class, "record.lua", "codec.lua", "view.lua");
    private static final Script CHANGE = Script.load(
            RedisSessionStore.class, "record.lua", "codec.lua", "operations.lua", "index.lua", "change.lua");
    private static final Script PEEK = Script.load(RedisSessionStore.class, "record.lua", "peek.lua");

    /** A call has to be sent again only if 64 other changes to the same user overtook it. See {@code change.lua}. */
    private static final int MAX_ATTEMPTS = 8;

    private static final int LONG_RECORD = 4096;

    /** The keys of users with so many sessions that searching their record in Redis costs less than fetching it. */
    private final Cache<String, Boolean> longRecords = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    private final ScriptRunner redis;

    /** The same Redis, for calls that are sent side by side. */
    private final ScriptRunner neverWaiting;

    private final String keyStart;
    private final SessionPolicy policy;
    private final String policyText;
    private final String marks;
    private final boolean hasRealm;
    private final OnlineIndex index;

    RedisSessionStore(ScriptRunner redis, String keyPrefix, AccountSettings account) {
        this.redis = redis;
        this.neverWaiting = redis instanceof WaitingRunner waiting ? waiting.redis() : redis;
        String realm = account.tokens().realm().isEmpty()
                ? ""
                : KeyText.segment(account.tokens().realm());
        // All of the default account's records start with "s:", so no id or realm there can spell another account's
        // key.
        String space = account.name().equals(Sessions.DEFAULT_ACCOUNT) ? "s:" : "sa:" + account.name() + ":";
        this.keyStart = keyPrefix + space + realm + ":";
        this.index = new OnlineIndex(neverWaiting, keyPrefix + "so:" + account.name() + ":" + realm + ":");
        this.marks = SigningKeys.marksOf(account.tokens().secrets());
        this.hasRealm = !realm.isEmpty();
        this.policy = account.policy();
        this.policyText = policy.idleTimeout().toMillis() + " " + policy.maxSessions()
                + (policy.perDevice() ? " device" : " user") + (policy.refuseAtLimit() ? " refuse" : " replace");
    }

    @Override
    public CompletableFuture<List<Ended>> login(Login login, String sessionId) {
        String userId = login.userId();
        String lifetime = Long.toString(policy.lifetimeOf(login).toMillis());
        String[] own = {lifetime, policyText, login.device(), joined(login.roles()), SessionData.encode(login.data())};
        List<String> keys = keysToChange(userId);
        if (!isIndexApart(keys)) {
            return ended(change(keys, userId, "login", sessionId, own));
        }
        CompletableFuture<?> listed = index.add(userId, sessionId, lifetime);
        return ended(change(keys, userId, "login", sessionId, own)
                .thenCompose(reply -> waitedFor(listed.thenApply(done -> {
                    if (!reply.text(0).equals("o")) {
                        index.remove(userId, sessionId, lifetime);
                    }
                    return reply;
                }))));
    }

    /** For a blocking caller it waits here, so that the later stages run on that caller's thread. */
    private <T> CompletableFuture<T> waitedFor(CompletableFuture<T> future) {
        return redis instanceof WaitingRunner ? CompletableFuture.completedFuture(ScriptRunner.await(future)) : future;
    }

    @Override
    public CompletableFuture<Kept> check(String userId, String sessionId) {
        return Futures.map(startCheck(keyOf(userId).get(0), sessionId), reply -> {
            String roles = accepted(reply).text(1);
            return new Kept(roles.isEmpty() ? List.of() : List.of(roles.split(",")), SessionData.decode(reply.text(2)));
        });
    }

    @Override
    public CompletableFuture<?> peek(String userId, String sessionId) {
        return Futures.map(redis.submit(PEEK, keyOf(userId), List.of(sessionId)), RedisSessionStore::accepted);
    }

    private CompletableFuture<Reply> startCheck(String key, String sessionId) {
        if (longRecords.getIfPresent(key) != null) {
            return redis.submit(CHECK, List.of(key), List.of(sessionId));
        }
        return redis.submit(CHECK, key, List.of(sessionId), (text, latestNow) -> {
            if (text.length() > LONG_RECORD) {
                longRecords.put(key, true);
            }
            return CheckShortcut.replyFor(text, sessionId, latestNow);
        });
    }

    @Override
    public CompletableFuture<RefreshResult> refresh(
            String userId, String sessionId, long generation, Instant issuedAt, Duration grace) {
        CompletableFuture<Reply> change = change(
                userId,
                "refresh",
                RandomIds.next(),
                sessionId,
                Long.toString(generation),
                Long.toString(issuedAt.getEpochSecond()),
                Long.toString(grace.toMillis()));
        return Futures.map(
                change,
                reply -> reply.text(0).equals("u")
                        ? new Ended(reply.text(1), reply.text(2))
                        : new NextTokens(accepted(reply).number(1), Instant.ofEpochSecond(reply.number(2))));
    }

    @Override
    public CompletableFuture<List<Ended>> close(String userId, String sessionId, boolean revoked) {
        return ended(change(userId, "close", RandomIds.next(), sessionId, revoked ? "k" : "e"));
    }

    @Override
    public CompletableFuture<List<Ended>> kick(String userId, @Nullable String spared) {
        String call = RandomIds.next();
        return ended(spared == null ? change(userId, "kick", call) : change(userId, "kick", call, spared));
    }

    @Override
    public CompletableFuture<List<Ended>> ban(String userId, Duration duration) {
        return ended(change(userId, "ban", RandomIds.next(), Long.toString(duration.toMillis())));
    }

    @Override
    public CompletableFuture<?> unban(String userId) {
        return Futures.map(change(userId, "unban", RandomIds.next()), RedisSessionStore::accepted);
    }

    @Override
    public CompletableFuture<?> setRoles(String userId, Collection<String> roles) {
        return Futures.map(change(userId, "roles", RandomIds.next(), joined(roles)), RedisSessionStore::accepted);
    }

    @Override
    public CompletableFuture<?> setData(String userId, String name, @Nullable String value) {
        String entry = value == null ? "" : SessionData.encode(Map.of(name, value));
        return Futures.map(
                change(userId, "data", RandomIds.next(), SessionData.startOf(name), entry),
                RedisSessionStore::accepted);
    }

    @Override
    public CompletableFuture<View> view(String userId) {
        return view(redis, userId);
    }

    private CompletableFuture<View> view(ScriptRunner runner, String userId) {
        return runner.submit(VIEW, keyOf(userId), List.of(marks)).thenApply(reply -> viewOf(userId, reply));
    }

    private static View viewOf(String userId, Reply reply) {
        List<SessionInfo> sessions = new ArrayList<>();
        for (int at = 2; at < reply.size(); at += 6) {
            sessions.add(SessionInfo.of(
                    userId,
                    reply.text(at),
                    reply.text(at + 1),
                    time(reply, at + 2),
                    time(reply, at + 3),
                    time(reply, at + 4),
                    SessionData.decode(reply.text(at + 5))));
        }
        return new View(
                reply.number(0) == 0 ? null : time(reply, 0),
                List.copyOf(sessions),
                List.of(reply.text(1).split(" ")));
    }

    @Override
    public CompletableFuture<SessionPage> online(String cursor, int limit) {
        return new OnlinePager(index, userId -> view(neverWaiting, userId), cursor, limit).fill();
    }

    /** The user's record, and their shard of the index if one script can reach both. */
    private List<String> keysToChange(String userId) {
        List<String> record = keyOf(userId);
        String shard = index.keyOf(userId);
        return policy.listOnline() && redis.groupOf(record.get(0)).equals(redis.groupOf(shard))
                ? List.of(record.get(0), shard)
                : record;
    }

    private boolean isIndexApart(List<String> keys) {
        return policy.listOnline() && keys.size() == 1;
    }

    private CompletableFuture<Reply> change(String userId, String operation, String call, String... own) {
        return change(keysToChange(userId), userId, operation, call, own);
    }

    private CompletableFuture<Reply> change(
            List<String> keys, String userId, String operation, String call, String... own) {
        // A realm names one set of users, so there another secret is a withdrawn one, which may be accepted again. A
        // kick or a change of roles must then still hold. With no realm, it may be another application's.
        boolean signs = operation.equals("login") || operation.equals("refresh");
        List<String> args = new ArrayList<>(List.of(userId, hasRealm && !signs ? "*" : marks));
        args.addAll(List.of(own));
        CompletableFuture<Reply> change = attempt(keys, List.of(operation, call), "0", args, MAX_ATTEMPTS);
        return !isIndexApart(keys)
                ? change
                : change.thenApply(reply -> {
                    if (reply.text(0).equals(operation.equals("refresh") ? "u" : "o")) {
                        for (int at = 1; at < reply.size(); at += 3) {
                            index.remove(userId, reply.text(at), reply.text(at + 2));
                        }
                    }
                    return reply;
                });
    }

    private CompletableFuture<Reply> attempt(
            List<String> keys, List<String> call, String minStamp, List<String> own, int attemptsLeft) {
        if (attemptsLeft == 0) {
            return CompletableFuture.failedFuture(GuardException.unavailable(null));
        }
        List<String> args = new ArrayList<>(call);
        args.add(minStamp);
        args.addAll(own);
        return redis.submit(CHANGE, keys, args)
                .thenCompose(reply -> reply.text(0).equals("?")
                        ? attempt(keys, call, reply.text(1), own, attemptsLeft - 1)
                        : CompletableFuture.completedFuture(reply));
    }

    private List<String> keyOf(String userId) {
        return List.of(keyStart + KeyText.tail(userId));
    }

    private static Reply accepted(Reply reply) {
        return switch (reply.text(0)) {
            case "o" -> reply;
            case "r" -> throw GuardException.of(Refusal.SESSION_REPLACED);
            case "k" -> throw GuardException.of(Refusal.SESSION_REVOKED);
            case "e" -> throw GuardException.of(Refusal.SESSION_ENDED);
            case "l" -> throw GuardException.of(Refusal.SESSION_LIMIT);
            case "d" -> throw SessionData.tooMuch();
            case "b" -> throw SessionStore.banned(reply.number(1), reply.now());
            default -> throw new IllegalStateException("Unknown session status " + reply.text(0));
        };
    }

    private static CompletableFuture<List<Ended>> ended(CompletableFuture<Reply> change) {
        return Futures.map(change, reply -> endedIn(accepted(reply)));
    }

    private static List<Ended> endedIn(Reply reply) {
        List<Ended> ended = new ArrayList<>();
        for (int at = 1; at < reply.size(); at += 3) {
            ended.add(new Ended(reply.text(at), reply.text(at + 1)));
        }
        return ended;
    }

    private static String joined(Collection<String> roles) {
        return String.join(",", roles);
    }

    private static Instant time(Reply reply, int index) {
        return Instant.ofEpochMilli(reply.number(index));
    }
}
