package dev.guard.gate.internal.sale;

import dev.guard.GuardException;
import dev.guard.gate.Bounds;
import dev.guard.gate.Cart;
import dev.guard.gate.Permit;
import dev.guard.gate.internal.CartIds;
import dev.guard.gate.internal.PermitIds;
import dev.guard.gate.internal.hold.HoldStoreSync;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Holds tokens at several gates, all or none. The gates may lie in different slots of a Cluster, so this takes one hold
 * after the other, and gives them back if a gate refuses. A hold that it cannot give back expires.
 */
final class Carts {
    private final Acquirer acquirer;
    private final HoldStoreSync sync;
    private final PermitIds ids;

    Carts(Acquirer acquirer, HoldStoreSync sync, PermitIds ids) {
        this.acquirer = acquirer;
        this.sync = sync;
        this.ids = ids;
    }

    Cart acquire(String member, Map<String, Integer> quantities) {
        Bounds.name("member", member);
        // All carts go in the order of the keys. Otherwise two could each hold the last token that the other needs.
        SortedMap<String, Integer> lines = checked(quantities);
        String id = CartIds.newId(ids, lines.size());
        Iterator<String> permitIds = CartIds.permitsOf(id).iterator();
        List<Permit> held = new ArrayList<>();
        try {
            lines.forEach((key, quantity) -> held.add(acquire(key, member, quantity, permitIds.next())));
        } catch (RuntimeException refused) {
            held.forEach(sync::withdraw);
            throw refused;
        }
        return Cart.of(id, held);
    }

    private Permit acquire(String key, String member, int quantity, String permitId) {
        try {
            return acquirer.acquireWithoutWaiting(key, member, quantity, permitId);
        } catch (GuardException refusal) {
            throw atGate(key, refusal);
        }
    }

    /** Says which of a cart's gates has refused. */
    static GuardException atGate(String key, GuardException refusal) {
        GuardException named = refusal.getCause() != null
                ? refusal
                : GuardException.of(
                        refusal.refusal(),
                        refusal.detail().map(detail -> detail + ", ").orElse("") + "at the gate " + key);
        return refusal.retryAfter().map(named::withRetryAfter).orElse(named).withProperty("gate", key);
    }

    private static SortedMap<String, Integer> checked(Map<String, Integer> quantities) {
        Bounds.cartSize(quantities.size());
        SortedMap<String, Integer> lines = new TreeMap<>();
        quantities.forEach((key, quantity) -> {
            Bounds.name("key", key);
            Bounds.range("quantity of " + key, Objects.requireNonNullElse(quantity, 0), 1, Integer.MAX_VALUE);
            lines.put(key, quantity);
        });
        return lines;
    }
}
