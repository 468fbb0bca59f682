package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Permit;
import dev.guard.gate.internal.GateRow;
import dev.guard.gate.internal.sale.Sale;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;

/**
 * Reads what a {@link Sale} needs and writes what it decides: first it locks the gate's row, then it writes the members,
 * the claims and that row.
 *
 * <p>Only a locking read is sure to be current: a plain one may see an old snapshot, or go to a replica. But if the row
 * does not exist, MySQL locks the gap where it would be, and the buyers of two gates who then insert into that gap
 * deadlock. So this class assumes that a member or claim that it has not seen does not exist, and inserts it. If the
 * primary key objects, {@link Transactions} runs the work again, and that run reads with a lock.
 */
final class SaleWriter {
    private final long now;
    private final boolean isFinal;
    private boolean memberExists;
    private boolean claimExists;

    SaleWriter(long now) {
        this(now, true);
    }

    static SaleWriter ofPendingClaims(long now) {
        return new SaleWriter(now, false);
    }

    private SaleWriter(long now, boolean isFinal) {
        this.isFinal = isFinal;
        this.now = now;
    }

    /** Sells as many of one gate's permits as fit. */
    Sale sell(Statements sql, List<Permit> permits) {
        Sale sale = decide(sql, new GateTable(sql).lock(permits.get(0).key()).orElse(null), permits);
        write(sql, sale);
        return sale;
    }

    /**
     * Sells permits at several gates, as {@link Ledger#sellAll} says. It has all its locks before it reads anything else,
     * so that in a transaction of its own it reads what is current.
     */
    List<Sale> sellAll(Statements sql, List<Permit> permits) {
        Map<String, GateRow> gates = new HashMap<>();
        permits.forEach(permit -> new GateTable(sql).lock(permit.key()).ifPresent(gate -> gates.put(gate.key(), gate)));
        List<Sale> sales = new ArrayList<>();
        for (Permit permit : permits) {
            Sale sale = decide(sql, gates.get(permit.key()), List.of(permit));
            if (!sale.isComplete()) {
                return List.of(sale);
            }
            sales.add(sale);
        }
        sales.forEach(sale -> write(sql, sale));
        return sales;
    }

    private void write(Statements sql, Sale sale) {
        GateRow gate = sale.before();
        List<Permit> sold = sale.sold();
        if (gate != null && !sold.isEmpty()) {
            // The inserts come first, so that nothing else has been written when a key turns out to exist.
            MemberTable members = new MemberTable(sql, gate);
            Map<String, Long> bought = sale.boughtByMember();
            insertNewMembers(members, bought, sale.ownedBefore().keySet());
            insertClaims(new ClaimTable(sql), sold);
            bought.forEach((member, tokens) -> {
                if (sale.ownedBefore().containsKey(member)) {
                    members.add(member, tokens);
                }
            });
            new GateTable(sql).credit(gate, -sale.tokensSold());
        }
        if (isFinal) {
            // The caller will be told that these are sold, so nothing may erase them any more.
            sale.possiblyPending().forEach(permit -> new PendingRows(sql).deletePending(permit.id()));
        }
    }

    private Map<String, Long> readMembers(Statements sql, GateRow gate, List<Permit> permits) {
        MemberTable table = new MemberTable(sql, gate);
        List<String> members = permits.stream().map(Permit::member).toList();
        Map<String, Long> seen = table.owned(members, false);
        return memberExists || !seen.isEmpty() ? table.owned(members, true) : seen;
    }

    /** Before a permit is refused its claim is looked up, because it may have been sold already. */
    private Sale decide(Statements sql, @Nullable GateRow gate, List<Permit> permits) {
        if (gate == null) {
            return Sale.atNoGate(permits);
        }
        Map<String, Long> owned = gate.countsMembers() ? readMembers(sql, gate, permits) : Map.of();
        Sale ifAllAreNew = Sale.decide(gate, permits, List.of(), owned);
        if (!claimExists && ifAllAreNew.sold().size() == permits.size()) {
            return ifAllAreNew;
        }
        List<String> ids = permits.stream().map(Permit::id).toList();
        return Sale.decide(gate, permits, new ClaimTable(sql).findAll(ids, true), owned);
    }

    private void insertNewMembers(MemberTable table, Map<String, Long> bought, Set<String> known) {
        Map<String, Long> newcomers = new HashMap<>(bought);
        newcomers.keySet().removeAll(known);
        try {
            table.insert(newcomers);
        } catch (DuplicateKeyException e) {
            memberExists = true;
            throw e;
        }
    }

    private void insertClaims(ClaimTable table, List<Permit> sold) {
        try {
            table.insert(sold, now);
        } catch (DuplicateKeyException e) {
            claimExists = true;
            throw e;
        }
    }
}
