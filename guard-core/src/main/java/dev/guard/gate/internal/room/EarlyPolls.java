package dev.guard.gate.internal.room;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.GuardException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What this node has lately told each waiter, to repeat it to one who calls again too soon. An answer is kept for the
 * shortest wait that a room gives, so a waiter who calls on time always reaches the store, and any other learns of a change
 * within two seconds.
 */
final class EarlyPolls {
    private static final Duration LIFE = Duration.ofSeconds(2);
    private static final int MAX_WAITERS = 100_000;

    private record Entry(GuardException refusal, int quantity, long generation, long askedAt) {}

    private final Cache<List<String>, Entry> entries = Caffeine.newBuilder()
            .maximumSize(MAX_WAITERS)
            .expireAfterWrite(LIFE)
            .build();

    /** Null unless the same purchase was refused a moment ago, in the same generation of the gate's settings. */
    @Nullable
    GuardException find(String key, String member, int quantity, long generation, long now) {
        Entry entry = entries.policy().getIfPresentQuietly(List.of(key, member));
        if (entry == null || entry.quantity() != quantity || entry.generation() != generation) {
            return null;
        }
        long age = now - entry.askedAt();
        if (age < 0 || age >= LIFE.toMillis()) {
            return null;
        }
        Duration left = entry.refusal().retryAfter().orElse(LIFE).minusMillis(age);
        return entry.refusal().withRetryAfter(left.compareTo(LIFE) < 0 ? LIFE : left);
    }

    void remember(String key, String member, int quantity, long generation, long askedAt, GuardException refusal) {
        entries.put(List.of(key, member), new Entry(refusal, quantity, generation, askedAt));
    }

    void forget(String key, String member) {
        entries.invalidate(List.of(key, member));
    }
}
