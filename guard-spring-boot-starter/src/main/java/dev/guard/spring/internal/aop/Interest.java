package dev.guard.spring.internal.aop;

/** What a feature needs to know of a call's end. Each constant asks for more than the one before it. */
public enum Interest {
    /** Only whether the call was turned away. It is over when the method returns, whatever the result is. */
    ADMISSION,
    /** Whether the call has left nothing done. It is over when the work behind its result is. */
    EFFECT,
    /** Also whether the call is sure to have succeeded, as a limit on failures must know. */
    SUCCESS
}
