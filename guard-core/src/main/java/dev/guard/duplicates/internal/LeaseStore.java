package dev.guard.duplicates.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Where leases live. Each call is atomic, and does the same if it runs twice. */
interface LeaseStore {
    /** Takes a free key or renews the owner's lease on it. False if another owner has it. */
    CompletableFuture<Boolean> hold(String key, String owner);

    /** Keeps the key taken for this long from now, or frees it if that is zero. It leaves another owner's key alone. */
    CompletableFuture<?> end(String key, String owner, Duration keep);
}
