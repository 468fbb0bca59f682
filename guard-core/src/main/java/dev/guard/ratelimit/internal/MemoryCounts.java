package dev.guard.ratelimit.internal;

import com.github.benmanes.caffeine.cache.Cache;
import dev.guard.internal.support.ExpiringCaches;
import dev.guard.ratelimit.CalendarPeriod;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * The calendar quotas of {@link MemoryBuckets}, which makes each call atomic. Times are microseconds.
 *
 * <p>A count holds the time of its last call, and is void if that was before the current period. That time never moves back.
 * So a clock that steps back across midnight does not start the new day twice. {@code counts.lua} does the same.
 */
final class MemoryCounts {
    private record Count(long lastCall, long used, long lifetime) {}

    private final ZoneId zone;
    private final Cache<String, Count> counts;

    MemoryCounts(Clock clock, long maxCounts, ZoneId zone) {
        this.zone = zone;
        this.counts = ExpiringCaches.of(clock, maxCounts, count -> Duration.of(count.lifetime(), ChronoUnit.MICROS));
    }

    CalendarSpan spanAt(long now, CalendarPeriod period) {
        return CalendarSpan.around(now, period, zone);
    }

    long used(String id, CalendarPeriod period, long now) {
        Count count = counts.getIfPresent(id);
        return count != null && count.lastCall() >= spanAt(now, period).start() ? count.used() : 0;
    }

    void save(String id, long used, CalendarPeriod period, long now) {
        if (used == 0) {
            forget(id);
            return;
        }
        Count before = counts.getIfPresent(id);
        long lastCall = before == null ? now : Math.max(now, before.lastCall());
        counts.put(id, new Count(lastCall, used, spanAt(lastCall, period).end() - now));
    }

    void forget(String id) {
        counts.invalidate(id);
    }

    void clear() {
        counts.invalidateAll();
    }
}
