package dev.guard.internal.redis;

/** Something about the Redis that breaks a promise of Guard's, and how to cure it. Both are whole sentences. */
public record SetupProblem(String problem, String action) {}
