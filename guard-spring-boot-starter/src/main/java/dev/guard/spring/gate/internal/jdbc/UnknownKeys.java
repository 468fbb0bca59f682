package dev.guard.spring.gate.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a flood of invented gate keys off the database. Each new key would cost a read. So once a few reads in one
 * second have found nothing, this loads the keys of all gates, and answers from that list while the flood lasts.
 *
 * <p>The list may lack a gate that is newer than it. That gate still sells: opening it gave the hold store a snapshot,
 * and a refresh that contradicts a snapshot is repeated with a lock, which does not come here.
 */
final class UnknownKeys {
    private static final Logger log = LoggerFactory.getLogger(UnknownKeys.class);
    private static final int MISSES_BEFORE_LISTING = 5;
    private static final int MAX_GATES = 100_000;
    private static final int MAX_DATABASES = 1_000;
    private static final long LIFE_MILLIS = 1000;

    /** At this age one caller loads the list again, while the others go on using it. */
    private static final long RELOAD_MILLIS = 500;

    private static final long NEVER = Long.MIN_VALUE / 2;

    /** A routing DataSource has several, each with its own gates. */
    private static final class Database {
        @Nullable
        Set<String> keys;

        long loadedAt = NEVER;
        long loadBegunAt = NEVER;
        long firstMissAt = NEVER;
        int misses;
    }

    private final Cache<String, Database> databases =
            Caffeine.newBuilder().maximumSize(MAX_DATABASES).build();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final Clock clock;
    private volatile long latestLoad = NEVER;

    UnknownKeys(Clock clock) {
        this.clock = clock;
    }

    /** False if there is no list, so that {@link #rulesOut} need not be asked. */
    boolean inFlood() {
        return isWithin(latestLoad, LIFE_MILLIS);
    }

    /** Whether the gate is known not to exist. It runs a statement only to reload the list. */
    boolean rulesOut(Statements sql, String key) {
        Database database = databaseOf(sql);
        Set<String> keys;
        boolean reload;
        synchronized (database) {
            keys = isWithin(database.loadedAt, LIFE_MILLIS) ? database.keys : null;
            if (keys == null || keys.contains(key)) {
                return false;
            }
            reload = beginsLoad(database, RELOAD_MILLIS);
        }
        if (reload) {
            load(sql, database);
        }
        return !reload;
    }

    /** Notes that a read has found no gate. */
    void missed(Statements sql) {
        Database database = databaseOf(sql);
        synchronized (database) {
            if (!isWithin(database.firstMissAt, LIFE_MILLIS)) {
                database.firstMissAt = clock.millis();
                database.misses = 0;
            }
            if (++database.misses < MISSES_BEFORE_LISTING || !beginsLoad(database, LIFE_MILLIS)) {
                return;
            }
        }
        load(sql, database);
    }

    private boolean beginsLoad(Database database, long interval) {
        boolean due = !isWithin(database.loadBegunAt, interval);
        if (due) {
            database.loadBegunAt = clock.millis();
        }
        return due;
    }

    private void load(Statements sql, Database database) {
        List<String> keys = new GateTable(sql).keys(MAX_GATES + 1);
        if (keys.size() > MAX_GATES) {
            if (!warned.getAndSet(true)) {
                log.warn(
                        "Requests name gates that do not exist, and with over {} gates each costs a read. Purge old gates.",
                        MAX_GATES);
            }
            return;
        }
        Set<String> all = new HashSet<>(keys);
        synchronized (database) {
            database.keys = all;
            database.loadedAt = clock.millis();
            latestLoad = database.loadedAt;
        }
    }

    private boolean isWithin(long time, long millis) {
        long age = clock.millis() - time;
        return age >= 0 && age < millis;
    }

    private Database databaseOf(Statements sql) {
        return Objects.requireNonNull(databases.get(sql.databaseId(), absent -> new Database()));
    }
}
