package dev.guard.spring.gate.internal.jdbc;

import dev.guard.gate.Permit;
import dev.guard.gate.internal.reservation.ReservationLedger;
import dev.guard.gate.internal.reservation.ReservationRow;
import dev.guard.gate.internal.reservation.ReservationState;
import dev.guard.gate.internal.sale.ConfirmResult;
import dev.guard.gate.internal.sale.Sale;
import java.util.List;
import org.springframework.dao.DuplicateKeyException;

/** Writes a reservation's rows and then its sale, which is the order of the locks. It is for one call, with its retries. */
final class ReservationWriter {
    /** Thrown so that the rows, which came first, are rolled back. */
    static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient Sale sale;

        private Refused(Sale sale) {
            super(null, null, false, false);
            this.sale = sale;
        }
    }

    private final List<Permit> permits;
    private final ReservationLedger.Terms terms;
    private final SaleWriter sales;
    private boolean rowExists;
    private boolean hasMadeIt;

    ReservationWriter(List<Permit> permits, ReservationLedger.Terms terms, long now) {
        this.permits = permits;
        this.terms = terms;
        this.sales = new SaleWriter(now);
    }

    ReservationLedger.Reserved run(Statements sql) {
        Permit first = permits.get(0);
        // As in SaleWriter, a row is looked for with a lock only once it is known to exist.
        ReservationRow earlier =
                rowExists ? new ReservationTable(sql).lock(first.id()).orElse(null) : null;
        if (earlier == null) {
            insert(sql);
        } else if (!earlier.permit().equals(first)) {
            throw new Refused(Sale.refusing(first, ConfirmResult.ID_TAKEN));
        } else if (earlier.state() == ReservationState.CANCELLED) {
            throw new Refused(Sale.refusing(first, ConfirmResult.CANCELLED));
        } else if (earlier.state() == ReservationState.PENDING) {
            new PendingRows(sql).reserve(first.id(), terms);
        }
        List<Sale> result = sales.sellAll(sql, permits);
        if (!result.get(0).isComplete()) {
            throw new Refused(result.get(0));
        }
        if (earlier == null && result.get(0).sold().isEmpty()) {
            throw new Refused(Sale.refusing(first, ConfirmResult.SOLD_FOR_GOOD));
        }
        // A try whose commit's answer was lost counts as this call's.
        hasMadeIt |= earlier == null || earlier.state() == ReservationState.PENDING;
        return new ReservationLedger.Reserved(result, hasMadeIt);
    }

    private void insert(Statements sql) {
        try {
            new ReservationTable(sql).insert(permits, terms);
        } catch (DuplicateKeyException e) {
            rowExists = true;
            throw e;
        }
    }
}
