package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.SetupProblem;
import dev.guard.spring.internal.SetupMistakes;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Stops an application that keeps, in a Redis that may evict keys, something that must not be lost. */
final class EvictionCheck {
    private final CompletableFuture<String> evictionPolicy;
    private final SetupMistakes mistakes;
    private final Set<String> awaited = ConcurrentHashMap.newKeySet();

    EvictionCheck(CompletableFuture<String> evictionPolicy, SetupMistakes mistakes) {
        this.evictionPolicy = evictionPolicy;
        this.mistakes = mistakes;
    }

    /**
     * A policy that shows later, as when Redis was down at start-up, is only logged. Refusing calls would make an outage of a
     * risk, and would bring back no key.
     */
    void mustKeep(String what) {
        if (evictionPolicy.isDone()) {
            SetupProblem found = problem(evictionPolicy.join(), what);
            mistakes.add(found.problem(), found.action());
        } else if (awaited.add(what)) {
            var unused =
                    evictionPolicy.thenAccept(policy -> problem(policy, what).log());
        }
    }

    private static SetupProblem problem(String policy, String what) {
        return new SetupProblem(
                "Redis has maxmemory-policy " + policy + ", so when it is full it drops " + what + ".",
                "Set maxmemory-policy noeviction, or give Guard a Redis of its own with @GuardRedis."
                        + " To accept the loss, set guard.redis.allow-eviction=true.");
    }
}
