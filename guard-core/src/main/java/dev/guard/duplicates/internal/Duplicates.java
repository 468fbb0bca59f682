package dev.guard.duplicates.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.KeyText;
import dev.guard.internal.support.Observer;
import dev.guard.internal.support.OverloadException;
import dev.guard.internal.support.RandomText;
import dev.guard.internal.support.Scheduler;
import dev.guard.ratelimit.OnStoreFailure;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One node's check for duplicate calls.
 *
 * <p>A call takes a {@link Lease} on its key, and any other call with that key is refused. The node renews the leases of
 * its running calls, so a slow call keeps its lease and a dead node's leases lapse. Each lease has an owner, so a call that
 * lost its lease cannot free the next call's.
 *
 * <p>The node also notes each of its leases in memory. When Redis goes down, the policy {@code LOCAL} thus knows the calls
 * that this node admitted before.
 */
public final class Duplicates {
    private static final String FEATURE = "duplicates";

    /** A lease outlasts three renewals that fail in a row. */
    private static final Duration RENEWAL = RedisLeases.LIFE.dividedBy(5);

    private static final int MAX_OWED = 1_000;

    /**
     * How the calls of one method are treated.
     *
     * @param name for metrics and logs
     * @param within how long after a success its duplicates are refused
     */
    public record Rule(String name, Duration within, OnStoreFailure onStoreFailure) {}

    final Clock clock;
    final MemoryLeases local;
    final LeaseStore store;

    private final Observer observer;
    private final String nodeId = RandomText.next();
    private final AtomicLong calls = new AtomicLong();
    private final Set<Lease> running = ConcurrentHashMap.newKeySet();

    /** Calls that succeeded while Redis was down, and whose windows it has yet to store. */
    private final Set<Lease> owed = ConcurrentHashMap.newKeySet();

    /** It serves all leases, and stops when no call runs. So there is nothing to close. */
    private final Scheduler renewals = new Scheduler("guard-leases", RENEWAL, this::renewAll);

    public Duplicates(Backend backend, long maxLocalKeys) {
        this.clock = backend.clock();
        this.observer = backend.observer();
        this.local = new MemoryLeases(clock, maxLocalKeys);
        this.store = backend.redis()
                .<LeaseStore>map(redis -> new RedisLeases(redis, backend.keyPrefix()))
                .orElse(local);
        backend.onClear(() -> {
            for (Lease lease : running) {
                var unused = lease.release();
            }
            owed.clear();
            local.clear();
        });
        backend.onTimeSkipped(time -> renewAll());
    }

    /**
     * Admits a call, without blocking. The caller must end the lease. The future fails with {@code duplicate_request}, or
     * with {@code store_unavailable} as the rule's policy says.
     */
    public CompletableFuture<Lease> begin(String keyText, Rule rule) {
        String key = KeyText.tail(keyText);
        String owner = nodeId + calls.incrementAndGet();
        Lease lease = new Lease(this, rule, key, owner);
        CompletableFuture<Boolean> held = Futures.start(() -> store.hold(key, owner))
                .thenApply(granted -> {
                    if (granted && store != local) {
                        local.copy(key, owner);
                    }
                    return granted;
                });
        return Futures.map(Futures.onRefusal(held, outage -> holdInAnOutage(key, owner, rule, outage)), granted -> {
            if (!granted) {
                observer.decided(FEATURE, rule.name(), Refusal.DUPLICATE_REQUEST.code());
                throw GuardException.of(Refusal.DUPLICATE_REQUEST);
            }
            observer.decided(FEATURE, rule.name(), "allowed");
            keepRenewed(lease);
            return lease;
        });
    }

    /** As for a limit, an overloaded node refuses under every policy. */
    private boolean holdInAnOutage(String key, String owner, Rule rule, GuardException outage) {
        boolean denies = rule.onStoreFailure() == OnStoreFailure.DENY || OverloadException.isCauseOf(outage);
        if (!denies && (local.holdNow(key, owner) || rule.onStoreFailure() == OnStoreFailure.ALLOW)) {
            return true;
        }
        // Redis may have granted the lease and lost only its answer. This call will not run, so it must not keep the
        // key.
        var unused = Futures.start(() -> store.end(key, owner, Duration.ZERO));
        if (denies) {
            observer.decided(FEATURE, rule.name(), outage.code());
            throw outage;
        }
        return false;
    }

    private void keepRenewed(Lease lease) {
        try {
            running.add(lease);
            renewals.runWithin(RENEWAL);
        } catch (Error noThreadOrMemory) {
            var unused = lease.release(); // The caller never gets it, so nobody else would.
            throw noThreadOrMemory;
        }
    }

    void forget(Lease lease) {
        running.remove(lease);
        owed.remove(lease);
    }

    void tellLater(Lease lease) {
        if (owed.size() < MAX_OWED) {
            owed.add(lease);
            renewals.runWithin(RENEWAL);
        }
    }

    private @Nullable Duration renewAll() {
        running.forEach(Lease::renew);
        owed.forEach(Lease::storeWindow);
        return running.isEmpty() && owed.isEmpty() ? null : RENEWAL;
    }
}
