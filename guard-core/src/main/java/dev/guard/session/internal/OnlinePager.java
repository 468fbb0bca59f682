package dev.guard.session.internal;

import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import dev.guard.session.internal.OnlineIndex.Entry;
import dev.guard.session.internal.OnlineIndex.Position;
import dev.guard.session.internal.SessionStore.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Fills one page of online sessions. Each round reads some entries of the {@link OnlineIndex}, and then their users'
 * records. The cursor is the position of the last entry that was used. Entries never move, so none is met twice or skipped.
 */
final class OnlinePager {
    private static final Pattern CURSOR = Pattern.compile("(\\d{1,2})\\.(\\d{1,15})\\.([\\w-]{22})?");
    private static final int MIN_ROUND_SIZE = 64;
    private static final int MAX_ROUND_SIZE = 256;

    /** After this many, the page is returned short. That takes thousands of entries in a row whose sessions have ended. */
    private static final int MAX_ROUNDS = 32;

    private final OnlineIndex index;
    private final Function<String, CompletableFuture<View>> records;
    private final int limit;
    private final List<SessionInfo> found = new ArrayList<>();
    private Position position;
    private int rounds;

    /** How many shards the next round reads. It grows while they turn out small, so a small index takes few rounds. */
    private int width = 1;

    OnlinePager(OnlineIndex index, Function<String, CompletableFuture<View>> records, String cursor, int limit) {
        this.index = index;
        this.records = records;
        this.limit = limit;
        this.position = cursor.isEmpty() ? Position.startOf(0) : positionOf(cursor);
    }

    private static Position positionOf(String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches() || Integer.parseInt(parts.group(1)) >= OnlineIndex.SHARDS) {
            throw SessionStore.badCursor();
        }
        return new Position(
                Integer.parseInt(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Objects.requireNonNullElse(parts.group(3), ""));
    }

    CompletableFuture<SessionPage> fill() {
        if (position.shard() == OnlineIndex.SHARDS) {
            return CompletableFuture.completedFuture(new SessionPage(found, null));
        } else if (rounds++ == MAX_ROUNDS) {
            return pageSoFar();
        }
        int wanted = rounds > 4 ? MAX_ROUND_SIZE : limit + 1 - found.size();
        int size = Math.min(Math.max(wanted, MIN_ROUND_SIZE), MAX_ROUND_SIZE);
        List<CompletableFuture<List<Entry>>> shards = new ArrayList<>(List.of(index.after(position, size)));
        int end = Math.min(position.shard() + width, OnlineIndex.SHARDS);
        for (int shard = position.shard() + 1; shard < end; shard++) {
            shards.add(index.after(Position.startOf(shard), size));
        }
        return all(shards).thenCompose(read -> {
            List<Entry> entries = shards.stream()
                    .flatMap(shard -> shard.join().stream())
                    .limit(size)
                    .toList();
            if (entries.size() < size) {
                width *= 4;
                return verify(entries, Position.startOf(end));
            }
            width = entries.get(size - 1).position().shard() - position.shard() + 1;
            return verify(entries, null);
        });
    }

    /** @param afterwards where to go on if these are the last entries of their shards */
    private CompletableFuture<SessionPage> verify(List<Entry> entries, @Nullable Position afterwards) {
        Map<String, CompletableFuture<View>> views = new HashMap<>();
        entries.forEach(entry -> views.computeIfAbsent(entry.userId(), records));
        return all(views.values()).thenCompose(read -> {
            for (Entry entry : entries) {
                String sessionId = entry.position().sessionId();
                View view = Objects.requireNonNull(views.get(entry.userId())).join();
                SessionInfo live = view.sessions().stream()
                        .filter(session -> session.sessionId().equals(sessionId))
                        .findFirst()
                        .orElse(null);
                if (live != null && found.size() == limit) {
                    return pageSoFar();
                } else if (live != null) {
                    found.add(live);
                } else if (!entry.isNew() && !view.others().contains(sessionId)) {
                    index.remove(entry.userId(), sessionId, entry.lifetime());
                }
                position = entry.position();
            }
            position = afterwards == null ? position : afterwards;
            return fill();
        });
    }

    private CompletableFuture<SessionPage> pageSoFar() {
        return CompletableFuture.completedFuture(
                new SessionPage(found, position.shard() + "." + position.expires() + "." + position.sessionId()));
    }

    private static CompletableFuture<?> all(Collection<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]));
    }
}
