package dev.guard.gate.internal.reservation;

import dev.guard.gate.internal.hold.HoldStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/**
 * Decides which overdue reservations share a transaction. Normally each has its own. In a backlog a commit for each would
 * be too slow, so they go in batches, as large as the handler gets through in a fraction of a second: a payment for one
 * of them has to wait that long.
 */
final class ExpiryBatches {
    private static final int BACKLOG = 100;

    /** Each reservation has one member, and one sync of a gate carries the counts of all the batch's members. */
    private static final int MAX_SIZE = Math.min(100, HoldStore.MAX_UPDATES);

    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private volatile int size = 10;

    static boolean isBacklog(List<ReservationRow> page) {
        return page.size() > BACKLOG;
    }

    void split(List<ReservationRow> page, Consumer<List<ReservationRow>> run) {
        if (isBacklog(page)) {
            inBatches(new ArrayList<>(page), run);
        } else {
            page.forEach(row -> run.accept(List.of(row)));
        }
    }

    private void inBatches(List<ReservationRow> rows, Consumer<List<ReservationRow>> run) {
        // A batch then has few gates to lock. Each node starts at another place, so that nodes seldom wait for each
        // other.
        rows.sort(Comparator.comparing(row -> row.permit().key()));
        Collections.rotate(rows, ThreadLocalRandom.current().nextInt(rows.size()));
        for (int from = 0, to; from < rows.size(); from = to) {
            to = Math.min(from + size, rows.size());
            run.accept(rows.subList(from, to));
        }
    }

    /** Runs a batch that returns how many reservations it has ended, and sizes the next batches by its time. */
    int timed(IntSupplier batch) {
        long start = System.nanoTime();
        int ended = batch.getAsInt();
        if (ended > 1) {
            size = (int) Math.max(2, Math.min(MAX_SIZE, ended * TARGET_NANOS / (System.nanoTime() - start + 1)));
        }
        return ended;
    }
}
