package dev.guard.session.internal;

import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sessions of one account that may be live, in 64 sorted sets. {@code index.lua} has the format.
 *
 * <p>The users' records stay the truth, and {@link OnlinePager} checks each entry against them. So an entry that outlives
 * its session does no harm, and only a missing entry does. On one server, the script that changes a record changes the
 * index too. On Cluster and behind a proxy one script cannot reach both keys, so a login sends its entry at the same time
 * as its record. If the entry's master is down, the login still succeeds, and this node sends the entry again later.
 */
final class OnlineIndex {
    static final int SHARDS = 64;

    private static final Logger log = LoggerFactory.getLogger(OnlineIndex.class);
    private static final Script ONLINE = Script.load(OnlineIndex.class, "index.lua", "online.lua");
    private static final int ID_LENGTH = 22;

    /** An entry this new may have overtaken its own record, so a reader must not remove it. */
    private static final long NEW_MILLIS = Duration.ofMinutes(5).toMillis();

    /** The waits double from one second, and so add up to 17 minutes. */
    private static final int MAX_RETRIES = 10;

    private static final int MAX_WAITING = 10_000;

    /** A place in the index. Entries are sorted by shard, then by expiry, then by session. */
    record Position(int shard, long expires, String sessionId) {
        static Position startOf(int shard) {
            return new Position(shard, 0, "");
        }
    }

    /** @param isNew whether its login may still be on its way */
    record Entry(Position position, String lifetime, String userId, boolean isNew) {}

    private final ScriptRunner redis;
    private final String keyStart;
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicLong lost = new AtomicLong();

    /** The runner must not wait. */
    OnlineIndex(ScriptRunner redis, String keyStart) {
        this.redis = redis;
        this.keyStart = keyStart;
    }

    /** The JDK specifies a string's hash code, so all nodes agree on the shard. */
    String keyOf(String userId) {
        return keyStart + Math.floorMod(userId.hashCode(), SHARDS);
    }

    /** Completes after the first try, and never fails. */
    CompletableFuture<?> add(String userId, String sessionId, String lifetime) {
        return add(keyOf(userId), List.of("add", sessionId, lifetime, userId), 0);
    }

    private CompletableFuture<?> add(String key, List<String> args, int retries) {
        return redis.submit(ONLINE, List.of(key), args).handle((reply, failure) -> {
            if (failure != null) {
                addLater(key, args, retries);
            }
            return failure == null;
        });
    }

    private void addLater(String key, List<String> args, int retries) {
        if (waiting.incrementAndGet() > MAX_WAITING || retries == MAX_RETRIES) {
            waiting.decrementAndGet();
            long count = lost.incrementAndGet();
            if (Long.bitCount(count) == 1) {
                log.warn(
                        "Redis did not take {}. So far, {} logins on this node are missing from the list of who is online.",
                        key,
                        count);
            }
            return;
        }
        Scheduler.after(Duration.ofSeconds(1L << retries), () -> {
            waiting.decrementAndGet();
            var unused = add(key, args, retries + 1);
        });
    }

    /** Nobody waits for this. If it fails, a reader or the entry's expiry removes the entry. */
    void remove(String userId, String sessionId, String lifetime) {
        var unused =
                redis.submit(ONLINE, List.of(keyOf(userId)), List.of("remove", sessionId + lifetime + " " + userId));
    }

    /** The next entries in the position's shard: {@code count} of them, or fewer if the shard has no more. */
    CompletableFuture<List<Entry>> after(Position last, int count) {
        List<String> args = List.of("read", Long.toString(last.expires()), Integer.toString(count));
        return redis.submit(ONLINE, List.of(keyStart + last.shard()), args)
                .thenApply(reply -> entriesIn(reply, last, count));
    }

    private static List<Entry> entriesIn(Reply reply, Position last, int count) {
        List<Entry> entries = new ArrayList<>();
        for (int at = 0; at < reply.size() && entries.size() < count; at += 2) {
            String member = reply.text(at);
            long expires = reply.number(at + 1);
            String sessionId = member.substring(0, ID_LENGTH);
            if (expires > last.expires() || sessionId.compareTo(last.sessionId()) > 0) {
                int space = member.indexOf(' ');
                String lifetime = member.substring(ID_LENGTH, space);
                long age = reply.now() - (expires - Long.parseLong(lifetime));
                entries.add(new Entry(
                        new Position(last.shard(), expires, sessionId),
                        lifetime,
                        member.substring(space + 1),
                        age < NEW_MILLIS));
            }
        }
        return entries;
    }
}
