package dev.guard.gate.internal.hold;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.GuardException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/** Refusals that hold for every buyer at a gate, which this node repeats from memory for at most a second. */
public final class RefusalCache {
    private static final long MAX_MILLIS = 1000;
    private static final int MAX_GATES = 10_000;

    private record Entry(GuardException refusal, long from, long until) {}

    private final Cache<String, Entry> entries =
            Caffeine.newBuilder().maximumSize(MAX_GATES).build();
    private final Clock clock;

    public RefusalCache(Clock clock) {
        this.clock = clock;
    }

    @Nullable
    public GuardException find(String key) {
        // A normal read also records the access, and the threads of a flood would all contend for that record.
        Entry entry = entries.policy().getIfPresentQuietly(key);
        if (entry == null) {
            return null;
        }
        long now = clock.millis();
        // A clock that was set back must not prolong the refusal.
        return entry.from() <= now && now < entry.until() ? entry.refusal() : null;
    }

    public void remember(String key, GuardException refusal, long millis) {
        if (millis > 0) {
            long now = clock.millis();
            entries.put(key, new Entry(refusal, now, now + Math.min(millis, MAX_MILLIS)));
        }
    }

    void forget(String key) {
        entries.invalidate(key);
    }

    public void clear() {
        entries.invalidateAll();
    }
}
