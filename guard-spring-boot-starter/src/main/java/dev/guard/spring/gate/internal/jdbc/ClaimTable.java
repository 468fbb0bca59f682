package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Audit;
import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** {@code sk_token_claim}, a row per confirmed permit. */
record ClaimTable(Statements sql) {
    private static final String COLUMNS = "permit_id, gate_key, epoch, member_id, quantity, refunded, confirmed_at";
    private static final String SELECT = "SELECT " + COLUMNS + " FROM sk_token_claim c WHERE ";

    /** One epoch of a gate: the time between two resets. */
    record Run(String key, long epoch) {}

    List<Claim> findAll(List<String> permitIds, boolean locking) {
        return sql.inParts(
                permitIds,
                ids -> sql.list(
                        "SELECT " + COLUMNS + " FROM sk_token_claim c"
                                + sql.dialect().byPrimaryKey() + " WHERE permit_id IN " + Statements.marks(ids.size())
                                + (locking ? " FOR UPDATE" : ""),
                        this::read,
                        ids.toArray()));
    }

    /** For each of these claims that exists, whether it stands: it was not refunded, and its gate not reset or deleted. */
    List<Boolean> standing(List<String> permitIds, boolean locking) {
        return sql.list(
                "SELECT c.refunded, c.epoch, (SELECT g.epoch FROM sk_token g WHERE g.gate_key = c.gate_key) FROM sk_token_claim c"
                        + sql.dialect().byPrimaryKey() + " WHERE c.permit_id IN " + Statements.marks(permitIds.size())
                        + (locking ? " FOR UPDATE" : ""),
                (row, index) -> !row.getBoolean(1) && row.getLong(2) == row.getLong(3),
                permitIds.toArray());
    }

    List<Claim> findAllUnlessPending(List<String> permitIds) {
        String query =
                SELECT + "permit_id IN " + Statements.marks(permitIds.size()) + new PendingRows(sql).andNotPending();
        return sql.list(query, this::read, permitIds.toArray());
    }

    /** With the pending claims. */
    List<Claim> page(Run run, String afterPermitId, int limit) {
        return page(run, afterPermitId, "", limit);
    }

    List<Claim> pageUnlessPending(Run run, String afterPermitId, int limit) {
        return page(run, afterPermitId, new PendingRows(sql).andNotPending(), limit);
    }

    private List<Claim> page(Run run, String afterPermitId, String condition, int limit) {
        // Left to itself, MariaDB reads each page from the start of the run.
        String index = sql.dialect().byIndex("by_gate");
        String query = "SELECT " + COLUMNS + " FROM sk_token_claim c" + index
                + " WHERE gate_key = ? AND epoch = ? AND permit_id > ?" + condition
                + " ORDER BY gate_key, epoch, permit_id LIMIT ?";
        return sql.list(query, this::read, run.key(), run.epoch(), afterPermitId, limit);
    }

    void insert(List<Permit> permits, long now) {
        sql.insertNew(
                "sk_token_claim (permit_id, gate_key, epoch, member_id, quantity, confirmed_at)",
                Statements.marks(6),
                permits.stream()
                        .map(sold -> List.<Object>of(
                                sold.id(), sold.key(), sold.epoch(), sold.member(), sold.quantity(), now))
                        .toList());
    }

    boolean deleteUnlessRefunded(Permit permit) {
        return sql.update("DELETE FROM sk_token_claim WHERE permit_id = ? AND NOT refunded", permit.id()) == 1;
    }

    /** For claims that are locked. */
    void markRefunded(List<Permit> permits) {
        sql.updateByKeys(
                "sk_token_claim",
                "refunded = TRUE",
                "permit_id",
                permits.stream().map(Permit::id).toList());
    }

    /** One statement, so that counters and claims are of one instant. Pending tokens count as remaining. */
    Optional<Audit> audit(String key) {
        return sql.first(
                "SELECT g.total, g.remaining, (SELECT COALESCE(SUM(c.quantity), 0) FROM sk_token_claim c"
                        + " WHERE c.gate_key = g.gate_key AND c.epoch = g.epoch AND NOT c.refunded), "
                        + new PendingRows(sql).pendingTokens() + ", " + new ReservationTable(sql).unpaidTokens()
                        + " FROM sk_token g WHERE g.gate_key = ?",
                (row, index) -> Audit.of(
                                row.getLong(1), row.getLong(2) + row.getLong(4), row.getLong(3) - row.getLong(4))
                        .withUnpaid(row.getLong(5)),
                key);
    }

    List<Run> runsOf(String key) {
        String query = "SELECT DISTINCT gate_key, epoch FROM sk_token_claim WHERE gate_key = ?";
        return sql.list(query, (row, index) -> new Run(key, row.getLong("epoch")), key);
    }

    /** The runs that a reset or a deletion has ended, and whose last sale was before this time. */
    List<Run> pastRuns(Instant before) {
        return sql.list(
                "SELECT c.gate_key, c.epoch FROM sk_token_claim c WHERE NOT EXISTS"
                        + " (SELECT 1 FROM sk_token g WHERE g.gate_key = c.gate_key AND g.epoch = c.epoch)"
                        + " GROUP BY c.gate_key, c.epoch HAVING MAX(c.confirmed_at) < ?",
                (row, index) -> new Run(sql.text(row, "gate_key"), row.getLong("epoch")),
                before.toEpochMilli());
    }

    /**
     * Deletes the run's next claims by their ids, which locks nothing else.
     *
     * @return the last id deleted; empty if there was none
     */
    Optional<String> deleteSome(Run run, String afterPermitId) {
        List<String> ids = page(run, afterPermitId, Statements.ROWS_AT_ONCE).stream()
                .map(claim -> claim.permit().id())
                .toList();
        if (ids.isEmpty()) {
            return Optional.empty();
        }
        sql.update("DELETE FROM sk_token_claim WHERE permit_id IN " + Statements.marks(ids.size()), ids.toArray());
        return Optional.of(ids.get(ids.size() - 1));
    }

    void deleteAll(String key) {
        sql.update("DELETE FROM sk_token_claim WHERE gate_key = ?", key);
    }

    Permit permitOf(ResultSet row) throws SQLException {
        return Permit.of(
                sql.text(row, "permit_id"),
                sql.text(row, "gate_key"),
                sql.text(row, "member_id"),
                row.getInt("quantity"),
                row.getLong("epoch"));
    }

    private Claim read(ResultSet row, int index) throws SQLException {
        return Claim.of(permitOf(row), Instant.ofEpochMilli(row.getLong("confirmed_at")), row.getBoolean("refunded"));
    }
}
