package dev.guard.spring.internal.request;

import org.jspecify.annotations.Nullable;

/** Follows the work behind one result, which may run long after the method has returned. Its methods may block. */
public interface EndListener {

    /**
     * The work starts on this thread. A {@code Mono} or a {@code Callable} may start more than once.
     *
     * @return what to run when the work leaves this thread
     * @throws RuntimeException if the work must not run
     */
    Runnable starting();

    /** The work gave a value, which may itself end later. Returns the value to pass on in its place. */
    @Nullable
    Object gave(@Nullable Object value);

    /** The work signalled an error. */
    void failed(Throwable error);

    /** The work's end will not be seen, because its subscriber or its request has stopped waiting. */
    void abandoned();
}
