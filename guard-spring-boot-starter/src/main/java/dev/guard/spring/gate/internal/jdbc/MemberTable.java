package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Claim;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.sale.MemberCounts;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code sk_token_member}: what each member owns at one gate, kept only while the gate has a limit. */
record MemberTable(Statements sql, GateRow gate) {
    private static final String INTO = "sk_token_member (gate_key, member_id, owned)";

    /** A member with no row is left out. */
    Map<String, Long> owned(List<String> members, boolean locking) {
        String query = "SELECT member_id, owned FROM sk_token_member WHERE gate_key = ? AND member_id IN "
                + Statements.marks(members.size()) + (locking ? " FOR UPDATE" : "");

        return sql
                .list(
                        query,
                        (row, index) -> Map.entry(sql.text(row, "member_id"), row.getLong("owned")),
                        keyAnd(members))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    void insert(Map<String, Long> owned) {
        sql.insertNew(INTO, Statements.marks(3), rows(owned));
    }

    private List<List<Object>> rows(Map<String, Long> owned) {
        return owned.entrySet().stream()
                .map(entry -> List.<Object>of(gate.key(), entry.getKey(), entry.getValue()))
                .toList();
    }

    void add(String member, long tokens) {
        sql.updateOne(
                "UPDATE sk_token_member SET owned = owned + ? WHERE gate_key = ? AND member_id = ? AND owned + ? <= ?",
                tokens,
                gate.key(),
                member,
                tokens,
                gate.memberLimit());
    }

    /** Returns what the members own afterwards. Those who give back the same number share a statement. */
    Map<String, Long> subtract(Map<String, Long> tokensByMember) {
        tokensByMember.keySet().stream()
                .collect(Collectors.groupingBy(member -> tokensByMember.getOrDefault(member, 0L)))
                .forEach((tokens, members) -> sql.updateExactly(
                        members.size(),
                        "UPDATE sk_token_member" + sql.dialect().byPrimaryKey()
                                + " SET owned = owned - ? WHERE gate_key = ? AND member_id IN "
                                + Statements.marks(members.size()),
                        Stream.concat(Stream.of(tokens), Stream.of(keyAnd(members)))
                                .toArray()));
        return owned(List.copyOf(tokensByMember.keySet()), true);
    }

    /** Fills the gate's empty part of the table from its claims. */
    void countClaims() {
        if (!namesEachRow()) {
            // Even under REPEATABLE READ, MySQL reads the latest rows for an insert.
            sql.update(
                    "INSERT INTO sk_token_member (gate_key, member_id, owned) SELECT gate_key, member_id, SUM(quantity)"
                            + " FROM sk_token_claim WHERE gate_key = ? AND epoch = ? AND NOT refunded"
                            + " GROUP BY gate_key, member_id",
                    gate.key(),
                    gate.epoch());
            return;
        }
        ClaimTable claims = new ClaimTable(sql);
        ClaimTable.Run run = new ClaimTable.Run(gate.key(), gate.epoch());
        List<Claim> page = claims.page(run, "", Statements.ROWS_AT_ONCE);
        while (!page.isEmpty()) {
            sql.insert(
                    INTO,
                    Statements.marks(3),
                    rows(MemberCounts.of(page)),
                    " ON DUPLICATE KEY UPDATE owned = owned + VALUES(owned)");
            page = claims.page(run, page.get(page.size() - 1).permit().id(), Statements.ROWS_AT_ONCE);
        }
    }

    void clear() {
        if (!namesEachRow()) {
            sql.update("DELETE FROM sk_token_member WHERE gate_key = ?", gate.key());
            return;
        }
        for (List<String> page = membersAfter(""); !page.isEmpty(); page = membersAfter(page.get(page.size() - 1))) {
            sql.update(
                    "DELETE FROM sk_token_member WHERE gate_key = ? AND member_id IN " + Statements.marks(page.size()),
                    keyAnd(page));
        }
    }

    private List<String> membersAfter(String member) {
        return sql.list(
                "SELECT member_id FROM sk_token_member WHERE gate_key = ? AND member_id > ? ORDER BY gate_key, member_id LIMIT ?",
                (row, index) -> sql.text(row, "member_id"),
                gate.key(),
                member,
                Statements.ROWS_AT_ONCE);
    }

    /**
     * Whether a bulk change must read its rows first and then name them. MySQL locks the gaps around a range, where
     * other gates' buyers insert. In a caller's transaction the first read could miss rows, so there the range is used.
     */
    private boolean namesEachRow() {
        return sql.dialect() == Dialect.MYSQL && !sql.inCallersTransaction();
    }

    private Object[] keyAnd(List<String> members) {
        return Stream.concat(Stream.of(gate.key()), members.stream()).toArray();
    }
}
