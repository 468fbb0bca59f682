package dev.guard.spring.gate.internal;

import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.internal.redis.Backend;
import dev.guard.spring.gate.internal.jdbc.JdbcLedger;

/** Guard's own gates, as they are before any proxy or mock is put in the place of the {@code Gates} bean. */
record OwnLedger(LedgerGates gates, JdbcLedger ledger, Backend backend) {}
