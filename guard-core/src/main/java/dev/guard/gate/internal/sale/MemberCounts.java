package dev.guard.gate.internal.sale;

import dev.guard.gate.Claim;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.GateRow;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a change to a gate means for the ledger's count of each member's tokens, which is kept only under a limit. */
public enum MemberCounts {
    KEEP,
    /** The limit was lifted, or a reset has forgotten the sales. */
    CLEAR,
    /** The gate has got a limit, and sales from before that count towards it. */
    COUNT_FROM_CLAIMS;

    public static MemberCounts afterChange(GateRow before, GateRow after) {
        boolean sameEpoch = before.epoch() == after.epoch();
        if (before.countsMembers()) {
            return sameEpoch && after.countsMembers() ? KEEP : CLEAR;
        }
        return sameEpoch && after.countsMembers() ? COUNT_FROM_CLAIMS : KEEP;
    }

    /** The tokens that these claims give each member. Refunded ones do not count. */
    public static Map<String, Long> of(List<Claim> claims) {
        return claims.stream()
                .filter(claim -> !claim.refunded())
                .map(Claim::permit)
                .collect(Collectors.groupingBy(Permit::member, Collectors.summingLong(Permit::quantity)));
    }
}
