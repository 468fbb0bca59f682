package dev.guard.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final Duration SOON = Duration.ofMillis(1);

    private final AtomicInteger runs = new AtomicInteger();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    @Test
    void aJobThatThrowsAnErrorRunsAgain() {
        try (Scheduler scheduler = new Scheduler("failing", SOON, () -> {
            runs.incrementAndGet();
            throw new StackOverflowError("on purpose");
        })) {
            scheduler.runWithin(Duration.ZERO);

            await().until(() -> runs.get() > 3);
        }
    }

    @Test
    void theEarliestPlanCountsAndAnIdleJobHasNoThread() {
        try (Scheduler scheduler = new Scheduler("idle", SOON, () -> {
            threads.add(Thread.currentThread());
            return null;
        })) {
            scheduler.runWithin(Duration.ofDays(1));
            scheduler.runWithin(SOON);
            await().until(() -> threads.size() == 1 && !threads.get(0).isAlive());

            scheduler.runWithin(SOON);
            await().until(() -> threads.size() == 2);
        }
    }

    @Test
    void aJobThatBlocksDelaysNoOtherAndClosingEndsIt() {
        Scheduler blocked = new Scheduler("blocked", SOON, () -> {
            threads.add(Thread.currentThread());
            new CountDownLatch(1).await();
            return SOON;
        });
        blocked.runWithin(Duration.ZERO);
        await().until(() -> !threads.isEmpty());
        try (Scheduler other = new Scheduler("other", SOON, () -> runs.incrementAndGet() < 3 ? SOON : null)) {
            other.runWithin(Duration.ZERO);
            await().until(() -> runs.get() == 3);
        }

        blocked.close();
        blocked.runWithin(Duration.ZERO);

        await().until(() -> !threads.get(0).isAlive());
        assertThat(threads).hasSize(1);
    }
}
