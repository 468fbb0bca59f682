package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.Gates;
import dev.guard.gate.internal.BuyersWait;
import dev.guard.gate.internal.GateWaits;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Returns tokens that were paid in advance for nothing, and keeps trying for as long as the database is down. */
final class Refunds implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Refunds.class);
    private static final int MAX_OWED = 10_000;

    private final Gates gates;
    private final GateWaits waits;
    private final Queue<Permits> owed = new LinkedBlockingQueue<>(MAX_OWED);

    /** It has a thread only while something is owed. */
    private final ScheduledThreadPoolExecutor retries;

    private final AtomicBoolean scheduled = new AtomicBoolean();

    Refunds(Gates gates, GateWaits waits) {
        this.waits = waits;
        this.gates = gates;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("guard-refunds-");
        threads.setDaemon(true);
        retries = new ScheduledThreadPoolExecutor(1, threads, (late, pool) -> abandonAll());
        retries.setKeepAliveTime(10, TimeUnit.SECONDS);
        retries.allowCoreThreadTimeOut(true);
    }

    /** Throws nothing, so that the caller sees the method's own result. */
    void refund(Permits goods) {
        if (!settled(goods, goods::refund)) {
            refundLater(goods);
        }
    }

    void refundLater(Permits goods) {
        if (owed.offer(goods)) {
            schedule();
        } else {
            abandon(goods, null);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // retry() throws nothing
    private void schedule() {
        if (!owed.isEmpty() && !scheduled.getAndSet(true)) {
            retries.schedule(this::retry, 1, TimeUnit.SECONDS);
        }
    }

    /** A gate that fails is left for the next round, so that one locked row does not hold up the other gates' refunds. */
    private void retry() {
        Set<String> failing = new HashSet<>();
        for (Permits goods : List.copyOf(owed)) {
            if (!failing.contains(goods.first().key()) && settled(goods, () -> refundAfterAnyLateCommit(goods))) {
                owed.remove(goods);
            } else {
                failing.add(goods.first().key());
            }
        }
        scheduled.set(false);
        schedule();
    }

    /**
     * A commit that timed out may still be on its way, and a refund would not see its claim. Such a commit holds the
     * lock on the gate's row. So an empty restock, which takes that lock, returns only after it has landed or failed.
     */
    private void refundAfterAnyLateCommit(Permits goods) {
        try (BuyersWait unused = waits.begin()) {
            gates.restock(goods.first().key(), 0);
            goods.refund();
        }
    }

    /** False if it is worth another try. */
    private static boolean settled(Permits goods, Runnable refund) {
        try {
            refund.run();
        } catch (RuntimeException e) {
            if (e instanceof GuardException refusal && refusal.refusal() == Refusal.STORE_UNAVAILABLE) {
                return false;
            }
            // For example, the DataSource routes by tenant, and this thread has no tenant.
            abandon(goods, e);
        }
        return true;
    }

    private void abandonAll() {
        for (Permits next = owed.poll(); next != null; next = owed.poll()) {
            abandon(next, null);
        }
    }

    private static void abandon(Permits goods, @Nullable Throwable cause) {
        log.error("Permit {} may be sold with no order. Return its tokens with Gates.refund.", goods.id(), cause);
    }

    @Override
    public void close() {
        retries.shutdownNow();
        abandonAll();
    }
}
