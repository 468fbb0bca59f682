package dev.guard.gate.internal.sale;

import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.GateRow;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The rules of a refund at one gate, and what it leaves. The ledger applies them while it has the gate's row locked.
 *
 * @param after the gate's row once the tokens are back
 * @param owned the members' tokens afterwards; empty at a gate that does not count members
 */
public record Refund(GateRow after, Map<String, Long> owned) {

    /** A claim gives its tokens back once, and only to the epoch that sold them: a reset has forgotten older sales. */
    public static boolean isDue(Claim claim, GateRow gate) {
        return !claim.refunded() && claim.permit().epoch() == gate.epoch();
    }

    /**
     * Credits the gate and the members.
     *
     * @param subtractFromMembers takes these tokens off the members' counts, and returns the new counts
     */
    public static Refund of(List<Permit> permits, GateRow gate, UnaryOperator<Map<String, Long>> subtractFromMembers) {
        Map<String, Long> byMember = permits.stream()
                .collect(Collectors.groupingBy(Permit::member, Collectors.summingLong(Permit::quantity)));
        return new Refund(
                gate.credited(permits.stream().mapToLong(Permit::quantity).sum()),
                gate.countsMembers() ? subtractFromMembers.apply(byMember) : Map.of());
    }
}
