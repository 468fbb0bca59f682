package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Permit;
import dev.guard.gate.internal.reservation.ReservationLedger;
import dev.guard.gate.internal.reservation.ReservationState;
import dev.guard.gate.internal.sale.PendingLedger;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of {@link ReservationTable} that mark pending claims. They belong to no group. */
record PendingRows(Statements sql) {

    private static final String NAME = ReservationTable.NAME;

    private static final int PENDING = ReservationState.PENDING.code();
    private static final String IS_PENDING = "r.state = " + PENDING;
    private static final String PENDING_AT_GATE =
            " FROM " + NAME + " r WHERE r.gate_key = g.gate_key AND r.epoch = g.epoch AND " + IS_PENDING;

    private static final String IF_PENDING = " WHERE permit_id = ? AND state = " + PENDING;

    /** An expression for the pending tokens of the gate {@code g}. */
    String pendingTokens() {
        return "(SELECT COALESCE(SUM(r.quantity), 0)" + PENDING_AT_GATE + ")";
    }

    /** An expression for how many pending claims of the gate {@code g} are overdue. */
    String overdueClaims() {
        return "(SELECT COUNT(*)" + PENDING_AT_GATE + " AND r.deadline <= "
                + sql.dialect().now() + ")";
    }

    /** What to add to a condition, so that it leaves out a claim {@code c} that is pending. */
    String andNotPending() {
        return " AND NOT EXISTS (SELECT 1 FROM " + NAME + " r WHERE r.permit_id = c.permit_id AND " + IS_PENDING + ")";
    }

    void insertPending(List<Permit> permits, Duration life) {
        sql.insertNew(
                NAME + " (permit_id, gate_key, epoch, member_id, quantity, state, deadline)",
                "(?, ?, ?, ?, ?, " + PENDING + ", ? + " + sql.dialect().now() + ")",
                permits.stream()
                        .map(permit -> List.<Object>of(
                                permit.id(),
                                permit.key(),
                                permit.epoch(),
                                permit.member(),
                                permit.quantity(),
                                life.toMillis()))
                        .toList());
    }

    /** True for one transaction only. */
    boolean deletePending(String permitId) {
        return sql.update("DELETE FROM " + NAME + IF_PENDING, permitId) == 1;
    }

    /** Turns the row into a reservation, where {@link #deletePending} would delete it. */
    boolean reserve(String permitId, ReservationLedger.Terms terms) {
        String command = "UPDATE " + NAME + " SET state = " + ReservationState.UNPAID.code()
                + ", app_group = ?, deadline = ? + " + sql.dialect().now() + IF_PENDING;
        return sql.update(command, terms.group(), terms.payWithin().toMillis(), permitId) == 1;
    }

    /** By a locking read, which waits for an order that is being committed. */
    boolean isPending(String permitId) {
        return sql.list(
                        "SELECT state FROM " + NAME + " WHERE permit_id = ? FOR UPDATE",
                        (row, index) -> row.getInt(1),
                        permitId)
                .contains(PENDING);
    }

    /** Ends the pending claims of a gate that is reset or deleted, so that their orders are refused. */
    void voidPending(String key) {
        sql.list(
                        "SELECT permit_id FROM " + NAME + " r WHERE gate_key = ? AND " + IS_PENDING,
                        (row, index) -> sql.text(row, "permit_id"),
                        key)
                .forEach(this::deletePending);
    }

    List<PendingLedger.Due> pendingDueWithin(Duration time, @Nullable String key, int limit) {
        String now = sql.dialect().now();
        String query = "SELECT permit_id, gate_key, epoch, member_id, quantity, deadline - " + now
                + " AS millis_left FROM " + NAME + " r WHERE " + IS_PENDING + " AND app_group = '' AND deadline <= ? + "
                + now
                + (key == null ? "" : " AND gate_key = ?") + " ORDER BY deadline LIMIT ?";
        return sql.list(
                query,
                (row, index) -> new PendingLedger.Due(
                        new ClaimTable(sql).permitOf(row), Duration.ofMillis(row.getLong("millis_left"))),
                Stream.of(time.toMillis(), key, limit).filter(Objects::nonNull).toArray());
    }
}
