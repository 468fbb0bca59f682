package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.GateRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a confirm: which of some permits fit at a gate, and what they change. The ledger applies them while it
 * has the gate's row locked.
 *
 * @param before the gate's row when it was locked; null if there is no such gate, or it was not read
 * @param results one for each permit, in order
 * @param ownedBefore the members' tokens before the sale; a member who is left out has none, or the gate has no limit
 */
public record Sale(
        @Nullable GateRow before, List<Permit> permits, List<ConfirmResult> results, Map<String, Long> ownedBefore) {

    public static Sale atNoGate(List<Permit> permits) {
        return new Sale(null, permits, Collections.nCopies(permits.size(), ConfirmResult.NO_GATE), Map.of());
    }

    /** A refusal that was made without the gate's row. */
    public static Sale refusing(Permit permit, ConfirmResult result) {
        return new Sale(null, List.of(permit), List.of(result), Map.of());
    }

    /**
     * Judges the permits in order. One that does not fit leaves its tokens to those after it.
     *
     * @param claims the claims that exist under the permits' ids
     */
    public static Sale decide(GateRow gate, List<Permit> permits, List<Claim> claims, Map<String, Long> owned) {
        Map<String, Claim> claimsById = new HashMap<>();
        claims.forEach(claim -> claimsById.put(claim.permit().id(), claim));
        Map<String, Permit> soldById = new HashMap<>();
        Map<String, Long> counts = new HashMap<>(owned);
        long remaining = gate.remaining();
        List<ConfirmResult> results = new ArrayList<>();
        for (Permit permit : permits) {
            Claim claim = claimsById.get(permit.id());
            Permit earlier = claim != null ? claim.permit() : soldById.get(permit.id());
            long count = counts.getOrDefault(permit.member(), 0L) + permit.quantity();
            if (permit.epoch() != gate.epoch()) {
                results.add(ConfirmResult.PAST_EPOCH);
            } else if (earlier != null && !earlier.equals(permit)) {
                results.add(ConfirmResult.ID_TAKEN);
            } else if (earlier != null) {
                results.add(claim != null && claim.refunded() ? ConfirmResult.REFUNDED : ConfirmResult.SOLD_EARLIER);
            } else if (gate.countsMembers() && count > gate.memberLimit()) {
                results.add(ConfirmResult.OVER_MEMBER_LIMIT);
            } else if (permit.quantity() > remaining) {
                results.add(ConfirmResult.TOO_FEW);
            } else {
                results.add(ConfirmResult.SOLD);
                soldById.put(permit.id(), permit);
                counts.put(permit.member(), count);
                remaining -= permit.quantity();
            }
        }
        return new Sale(gate, permits, results, owned);
    }

    /** False if a null {@link #before} does not mean that there is no such gate. */
    boolean hasReadGate() {
        return before != null || results.contains(ConfirmResult.NO_GATE);
    }

    /** Whether every permit has a claim once this sale is written. */
    public boolean isComplete() {
        return results.stream().allMatch(ConfirmResult::isSold);
    }

    /** The permits that get a new claim. */
    public List<Permit> sold() {
        return with(ConfirmResult.SOLD).toList();
    }

    /** The permits that had a claim already, which may be a pending one. Only Guard's own ids get those. */
    public List<Permit> possiblyPending() {
        return with(ConfirmResult.SOLD_EARLIER)
                .filter(PendingClaims::isPossibleFor)
                .toList();
    }

    /** The permits that have no claim when this sale is written. */
    public List<Permit> refused() {
        return IntStream.range(0, permits.size())
                .filter(index -> !results.get(index).isSold())
                .mapToObj(permits::get)
                .toList();
    }

    private Stream<Permit> with(ConfirmResult result) {
        return IntStream.range(0, permits.size())
                .filter(index -> results.get(index) == result)
                .mapToObj(permits::get);
    }

    public long tokensSold() {
        return sold().stream().mapToLong(Permit::quantity).sum();
    }

    /** The tokens to add to each member's count. Empty at a gate that does not count members. */
    public Map<String, Long> boughtByMember() {
        return before == null || !before.countsMembers()
                ? Map.of()
                : sold().stream()
                        .collect(Collectors.groupingBy(Permit::member, Collectors.summingLong(Permit::quantity)));
    }

    /** The gate's row once the sale is written. */
    @Nullable
    GateRow after() {
        long tokens = tokensSold();
        return before == null || tokens == 0 ? before : before.credited(-tokens);
    }

    Map<String, Long> ownedAfter() {
        Map<String, Long> owned = new HashMap<>(ownedBefore);
        boughtByMember().forEach((member, tokens) -> owned.merge(member, tokens, Long::sum));
        return owned;
    }

    /** What the buyer of the permit at this index is told; null if the permit is sold. */
    @Nullable
    GuardException refusal(int index) {
        ConfirmResult result = results.get(index);
        return result.refusal(permits.get(index).key(), result == ConfirmResult.TOO_FEW ? after() : null);
    }
}
