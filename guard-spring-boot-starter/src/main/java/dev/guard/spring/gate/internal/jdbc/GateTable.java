package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.GateSpec;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.sale.GateReading;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code sk_token}, a row per gate. Whoever writes any of a gate's rows, in any table, locks this one first. */
record GateTable(Statements sql) {
    private static final String COLUMNS =
            "SELECT gate_key, total, remaining, version, epoch, member_limit, opens_at, closes_at, cooldown_ms,"
                    + " hold_ttl_ms, paused, sold_out, has_room";
    private static final String FROM = " FROM sk_token g WHERE gate_key ";
    private static final String SELECT = COLUMNS + FROM;

    Optional<GateRow> find(String key) {
        return sql.first(SELECT + "= ?", this::rowOf, key);
    }

    Optional<GateRow> lock(String key) {
        return sql.first(SELECT + "= ? FOR UPDATE", this::rowOf, key);
    }

    /** As {@link #lock}, with the gate's waiting room. A sale has no use for that. */
    Optional<GateRow> lockWithRoom(String key) {
        return lock(key).map(new RoomTable(sql)::lockRoomOf);
    }

    Optional<GateReading> read(String key) {
        return sql.first(readingColumns() + FROM + "= ?", this::readingOf, key);
    }

    List<GateReading> readAll(Collection<String> keys) {
        return sql.inParts(
                List.copyOf(keys),
                some -> sql.list(
                        readingColumns() + FROM + "IN " + Statements.marks(some.size()),
                        this::readingOf,
                        some.toArray()));
    }

    /** The start of a query of {@code sk_token g} whose rows {@link #readingOf} reads. */
    String readingColumns() {
        PendingRows pending = new PendingRows(sql);
        return COLUMNS + ", " + pending.pendingTokens() + " AS pending, " + pending.overdueClaims() + " AS overdue";
    }

    GateReading readingOf(ResultSet row, int index) throws SQLException {
        return new GateReading(rowOf(row, index), row.getLong("pending"), row.getLong("overdue") > 0);
    }

    List<String> keys(int limit) {
        return sql.list("SELECT gate_key FROM sk_token LIMIT ?", (row, index) -> sql.text(row, "gate_key"), limit);
    }

    List<String> closedBefore(Instant time, String afterKey, int limit) {
        return sql.list(
                "SELECT gate_key" + FROM + "> ? AND closes_at < ? ORDER BY gate_key LIMIT ?",
                (row, index) -> sql.text(row, "gate_key"),
                afterKey,
                time.toEpochMilli(),
                limit);
    }

    void insert(GateRow row) {
        sql.update(
                "INSERT INTO sk_token (total, remaining, version, epoch, member_limit, opens_at, closes_at,"
                        + " cooldown_ms, hold_ttl_ms, paused, sold_out, has_room, gate_key) VALUES "
                        + Statements.marks(13),
                values(row));
        new RoomTable(sql).save(null, row);
    }

    void replace(GateRow old, GateRow row) {
        sql.updateOne(
                "UPDATE sk_token SET total = ?, remaining = ?, version = ?, epoch = ?, member_limit = ?, opens_at = ?,"
                        + " closes_at = ?, cooldown_ms = ?, hold_ttl_ms = ?, paused = ?, sold_out = ?, has_room = ?,"
                        + " update_time = CURRENT_TIMESTAMP(3) WHERE gate_key = ?",
                values(row));
        new RoomTable(sql).save(old, row);
    }

    /** Adds to the unsold tokens, or with a negative number sells some. */
    void credit(GateRow row, long tokens) {
        sql.updateOne(
                "UPDATE sk_token SET remaining = remaining + ?, version = version + 1,"
                        + " update_time = CURRENT_TIMESTAMP(3) WHERE gate_key = ? AND remaining + ? >= 0",
                tokens,
                row.key(),
                tokens);
    }

    void delete(GateRow row) {
        sql.update("DELETE FROM sk_token WHERE gate_key = ?", row.key());
        if (row.hasRoom()) {
            new RoomTable(sql).delete(row.key());
        }
    }

    private static @Nullable Object[] values(GateRow row) {
        GateSpec spec = row.spec();
        return new @Nullable Object[] {
            spec.tokens(),
            row.remaining(),
            row.version(),
            row.epoch(),
            row.memberLimit() == 0 ? null : row.memberLimit(),
            spec.opensAt().map(Instant::toEpochMilli).orElse(null),
            spec.closesAt().map(Instant::toEpochMilli).orElse(null),
            spec.cooldown().map(Duration::toMillis).orElse(null),
            spec.holdTtl().map(Duration::toMillis).orElse(null),
            row.paused(),
            row.soldOut(),
            row.hasRoom(),
            row.key()
        };
    }

    private GateRow rowOf(ResultSet row, int index) throws SQLException {
        GateSpec spec = GateSpec.of(sql.text(row, "gate_key"), row.getLong("total"))
                .opensAt(number(row, "opens_at").map(Instant::ofEpochMilli).orElse(null))
                .closesAt(number(row, "closes_at").map(Instant::ofEpochMilli).orElse(null))
                .cooldown(number(row, "cooldown_ms").map(Duration::ofMillis).orElse(null))
                .holdTtl(number(row, "hold_ttl_ms").map(Duration::ofMillis).orElse(null));
        return new GateRow(
                number(row, "member_limit").map(spec::perMemberLimit).orElse(spec),
                row.getLong("remaining"),
                row.getLong("version"),
                row.getLong("epoch"),
                row.getBoolean("paused"),
                row.getBoolean("sold_out"),
                row.getBoolean("has_room"));
    }

    private static Optional<Long> number(ResultSet row, String column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? Optional.empty() : Optional.of(value);
    }
}
