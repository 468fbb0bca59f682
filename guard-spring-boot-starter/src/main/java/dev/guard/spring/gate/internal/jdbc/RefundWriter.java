package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.sale.Refund;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes what a {@link Refund} decides. It locks the gates' rows in the order of their keys, and then their claims. */
final class RefundWriter {
    private RefundWriter() {}

    static List<Refund> run(Statements sql, List<Permit> permits, Consumer<String> beforeLockingGate) {
        Map<String, List<Permit>> byGate = permits.stream().collect(Collectors.groupingBy(Permit::key));
        List<GateRow> gates = new ArrayList<>();
        for (String key : new TreeSet<>(byGate.keySet())) {
            beforeLockingGate.accept(key);
            new GateTable(sql).lock(key).ifPresent(gates::add);
        }
        List<Refund> refunds = new ArrayList<>();
        for (GateRow gate : gates) {
            List<Permit> due = due(sql, gate, byGate.getOrDefault(gate.key(), List.of()));
            if (!due.isEmpty()) {
                new ClaimTable(sql).markRefunded(due);
                refunds.add(credit(sql, gate, due));
            }
        }
        return refunds;
    }

    /** An older epoch's claims may have been purged, and MySQL would lock the gap where they were. So they are not read. */
    private static List<Permit> due(Statements sql, GateRow gate, List<Permit> permits) {
        List<String> ids = permits.stream()
                .filter(permit -> permit.epoch() == gate.epoch())
                .map(Permit::id)
                .toList();
        return new ClaimTable(sql)
                .findAll(ids, true).stream()
                        .filter(claim -> Refund.isDue(claim, gate))
                        .map(Claim::permit)
                        .toList();
    }

    /** Returns some permits' tokens to their members, and to a gate whose row is locked. */
    static Refund credit(Statements sql, GateRow gate, List<Permit> permits) {
        Refund refund = Refund.of(permits, gate, new MemberTable(sql, gate)::subtract);
        new GateTable(sql).credit(gate, refund.after().remaining() - gate.remaining());
        return refund;
    }
}
