package dev.guard.spring.gate.internal.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * How the ledger's tables are named, and in which dialect they are spoken to.
 *
 * @param dialect null for the one that the driver names
 */
public record Tables(String prefix, @Nullable Dialect dialect) {
    /** Puts the prefix before the tables' names in some SQL. */
    String prefixed(String statements) {
        return prefix.isEmpty() ? statements : statements.replace("sk_token", prefix + "sk_token");
    }
}
