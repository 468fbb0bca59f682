package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.SetupProblem;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stops an application that keeps, in a Redis that may evict keys, something that must not be lost. */
final class EvictionCheck {
    private final CompletableFuture<String> evictionPolicy;
    private final SetupMistakes mistakes;
    private final AtomicBoolean asked = new AtomicBoolean();

    EvictionCheck(CompletableFuture<String> evictionPolicy, SetupMistakes mistakes) {
        this.evictionPolicy = evictionPolicy;
        this.mistakes = mistakes;
    }

    /** One cure serves all that is kept, so only the first is named. */
    void mustKeep(String what) {
        if (!asked.get() && !asked.getAndSet(true)) {
            var unused = evictionPolicy.thenAccept(policy -> report(new SetupProblem(
                    "Redis has maxmemory-policy " + policy + ", so when it is full it drops " + what
                            + ", like any other key of Guard's.",
                    "Set maxmemory-policy noeviction, or give Guard a Redis of its own with @GuardRedis."
                            + " To accept the loss, set guard.redis.allow-eviction=true.")));
        }
    }

    /**
     * It shows after start-up if Redis was down then, or if code builds a lock or a quota. Refusing calls would make an
     * outage of a risk, and would bring back no key.
     */
    private void report(SetupProblem found) {
        try {
            mistakes.add(found.problem(), found.action());
        } catch (SetupException startUpIsOver) {
            found.log();
        }
    }
}
