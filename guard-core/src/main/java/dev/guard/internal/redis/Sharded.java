package dev.guard.internal.redis;

/** Whether a Redis that the client reaches as one server is really several shards behind a proxy. */
public enum Sharded {
    /** Guard tests it: at start-up, after an outage, and once a minute. */
    AUTO,
    /** It is, so one script gets only keys with the same hash tag. */
    TRUE,
    /** It is not. Guard tests that at start-up and after an outage, and start-up stops if it is wrong. */
    FALSE
}
