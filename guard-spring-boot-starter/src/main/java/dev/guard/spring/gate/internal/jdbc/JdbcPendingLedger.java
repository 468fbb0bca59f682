package dev.guard.spring.gate.internal.jdbc;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.Deadline;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.sale.PendingLedger;
import dev.guard.gate.internal.sale.Refund;
import dev.guard.gate.internal.sale.Sale;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Pending claims, as rows of {@link ReservationTable} beside ordinary claims. */
final class JdbcPendingLedger implements PendingLedger {

    private static final int MAX_GATES = 10_000;

    /** The hold time that each gate had in its latest batch. */
    private final Cache<String, Duration> holdTimes =
            Caffeine.newBuilder().maximumSize(MAX_GATES).build();

    private final Transactions transactions;
    private final Clock clock;

    JdbcPendingLedger(Transactions transactions, Clock clock) {
        this.transactions = transactions;
        this.clock = clock;
    }

    @Override
    public Optional<Sale> claim(String key, List<Permit> permits, Duration defaultHoldTtl, Deadline deadline) {
        SaleWriter writer = SaleWriter.ofPendingClaims(clock.millis());
        AtomicBoolean triedBefore = new AtomicBoolean();
        return transactions.writeRepeatably(deadline, sql -> {
            if (sql.inCallersTransaction()) {
                return Optional.empty();
            }
            PendingRows table = new PendingRows(sql);
            if (triedBefore.getAndSet(true)) {
                // The earlier try may have been committed, although its answer was lost.
                permits.forEach(permit -> table.deletePending(permit.id()));
            }
            // These rows come before the gate's in the lock order, so the gate's hold time has to be guessed.
            Duration guess = Objects.requireNonNullElse(holdTimes.getIfPresent(key), defaultHoldTtl);
            table.insertPending(permits, guess);
            Sale sale = writer.sell(sql, permits);
            sale.refused().forEach(permit -> table.deletePending(permit.id()));
            Duration holdTtl = sale.before() == null
                    ? guess
                    : sale.before().spec().holdTtl().orElse(defaultHoldTtl);
            if (!holdTtl.equals(guess)) {
                permits.stream()
                        .filter(permit -> !sale.refused().contains(permit))
                        .forEach(permit -> new ReservationTable(sql).setDeadline(permit.id(), holdTtl, 0));
                holdTimes.put(key, holdTtl);
            }
            return Optional.of(sale);
        });
    }

    @Override
    public boolean complete(Permit permit, boolean mayBeSwept, Deadline deadline) {
        return transactions.writeOwnRowBeforeCommit(
                mayBeSwept, deadline, sql -> new PendingRows(sql).deletePending(permit.id()));
    }

    @Override
    public Optional<Refund> erase(Permit permit, Deadline deadline) {
        return transactions.writeRepeatably(deadline, sql -> {
            if (!new PendingRows(sql).deletePending(permit.id())) {
                return Optional.empty();
            }
            GateRow gate = new GateTable(sql).lock(permit.key()).orElse(null);
            // Tokens return only once, and only to the epoch that sold them.
            boolean erased = new ClaimTable(sql).deleteUnlessRefunded(permit);
            return erased && gate != null && gate.epoch() == permit.epoch()
                    ? Optional.of(RefundWriter.credit(sql, gate, List.of(permit)))
                    : Optional.empty();
        });
    }

    @Override
    public List<Due> dueWithin(Duration time, @Nullable String key, int limit, Deadline deadline) {
        return transactions.read(deadline, sql -> new PendingRows(sql).pendingDueWithin(time, key, limit));
    }
}
