package dev.guard.spring.gate.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices reservations that a routing DataSource sends to a database which this node does not sweep. */
final class SweptDatabases {
    private static final Logger log = LoggerFactory.getLogger(SweptDatabases.class);
    private static final int MAX_DATABASES = 10_000;

    private final Cache<String, Boolean> swept =
            Caffeine.newBuilder().maximumSize(MAX_DATABASES).build();
    private final AtomicBoolean warned = new AtomicBoolean();

    void add(Statements sql) {
        swept.put(sql.databaseId(), true);
    }

    /** Before the first sweep nothing is known, and a node that has no handler never sweeps. */
    void warnIfNot(Statements sql) {
        if (swept.estimatedSize() > 0 && swept.getIfPresent(sql.databaseId()) == null && !warned.getAndSet(true)) {
            log.warn(
                    "A reservation was routed to a database that this node does not sweep, so it may never expire. Call"
                            + " Reservations.cancelOverdue every second for each tenant, with its route chosen.");
        }
    }
}
