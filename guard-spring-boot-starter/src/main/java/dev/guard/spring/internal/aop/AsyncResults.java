package dev.guard.spring.internal.aop;

/** Which asynchronous results a feature waits for. Any other result is a plain value: the call ended when the method returned it. */
public enum AsyncResults {
    NONE,
    /** For a gate, whose manual says that a sale does not wait for a future. */
    ALL_BUT_FUTURES,
    ALL
}
