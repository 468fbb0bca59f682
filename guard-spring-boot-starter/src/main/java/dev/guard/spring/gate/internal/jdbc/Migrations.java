package dev.guard.spring.gate.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers which databases have the table of migration 2. Behind a routing DataSource, some may and some may not. */
public final class Migrations {

    private static final Logger log = LoggerFactory.getLogger(Migrations.class);
    private static final int MAX_DATABASES = 10_000;

    private final Cache<String, Boolean> byDatabase =
            Caffeine.newBuilder().maximumSize(MAX_DATABASES).build();
    private final AtomicBoolean anyLacks = new AtomicBoolean();
    private volatile boolean anyHas;

    /** False if every database that has been asked lacks it. */
    boolean mayHaveReservations() {
        return anyHas || !anyLacks.get();
    }

    /** It asks each database once. */
    boolean hasReservations(Statements sql) {
        String database = sql.databaseId();
        Boolean has = byDatabase.getIfPresent(database);
        return has != null ? has : note(database, sql.dialect(), sql.canRead(ReservationTable.NAME));
    }

    boolean note(String database, Dialect dialect, boolean has) {
        byDatabase.put(database, has);
        if (has) {
            anyHas = true;
        } else if (!anyLacks.getAndSet(true)) {
            log.info(
                    "Crowded gates will sell faster once you run {} from the starter's jar and restart.",
                    dialect.migrationFile(2));
        }
        return has;
    }
}
