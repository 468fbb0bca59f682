/** The gate's ledger in SQL: tables, dialects and transactions. Outside the compatibility promise. */
@NullMarked
package dev.guard.spring.gate.internal.jdbc;

import org.jspecify.annotations.NullMarked;
