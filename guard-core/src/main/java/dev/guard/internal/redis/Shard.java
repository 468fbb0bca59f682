package dev.guard.internal.redis;

/** What this node knows of one master. A proxy hides its masters, so everything behind it is one shard here. */
record Shard(String name, Breaker breaker, RedisClock clock) {}
