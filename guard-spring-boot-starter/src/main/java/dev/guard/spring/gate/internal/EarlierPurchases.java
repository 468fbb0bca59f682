package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.Permit;
import dev.guard.spring.internal.request.RequestView;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * The latest purchase of each member at each gate, within one request. A cooldown slows down a buyer's requests, not an
 * application that retries an order which sold nothing, so such a retry ends it.
 */
final class EarlierPurchases {

    private static final String ATTRIBUTE = EarlierPurchases.class.getName();

    private record Earlier(Permit permit, BooleanSupplier soldNothing) {}

    private final Map<List<String>, Earlier> byGateAndMember = new ConcurrentHashMap<>();

    /** With no request, the tries of a retrying advice that stands outside the gate still share their invocation. */
    static EarlierPurchases of(ProxyMethodInvocation call, RequestView request) {
        if (call.getUserAttribute(ATTRIBUTE) instanceof EarlierPurchases ofThisCall) {
            return ofThisCall;
        }
        EarlierPurchases purchases = request.state(EarlierPurchases.class, EarlierPurchases::new);
        call.setUserAttribute(ATTRIBUTE, purchases);
        return purchases;
    }

    void add(Permit permit, BooleanSupplier soldNothing) {
        byGateAndMember.put(List.of(permit.key(), permit.member()), new Earlier(permit, soldNothing));
    }

    void allowRetry(String key, String member, Gates gates) {
        Earlier earlier = byGateAndMember.remove(List.of(key, member));
        if (earlier != null && earlier.soldNothing().getAsBoolean()) {
            gates.endCooldown(earlier.permit());
        }
    }
}
