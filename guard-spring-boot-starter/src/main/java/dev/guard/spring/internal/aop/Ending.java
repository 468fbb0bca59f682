package dev.guard.spring.internal.aop;

import org.jspecify.annotations.Nullable;

/**
 * How some work ended.
 *
 * @param error what the work threw, or signalled later; null if it did not
 */
record Ending(Kind kind, @Nullable Throwable error) {

    enum Kind {
        /** It gave a result with no sign of a failure. */
        RETURNED,
        /** It gave a result that the application's detector has passed. */
        PASSED,
        /** It gave an envelope, a redirect, null or the like, which no detector has read. */
        UNREADABLE,
        /** It timed out or lost a connection, or its result could not be judged. */
        IN_DOUBT,
        /** Its end will not be seen, because its subscriber or its request has stopped waiting. */
        ABANDONED,
        /** It threw, or answered with a status of 400 or above. */
        FAILED,
        /** It gave a result that reports a failure. */
        REPORTED_FAILURE
    }

    static Ending of(Kind kind) {
        return new Ending(kind, null);
    }

    static Ending threw(Throwable error) {
        return new Ending(Errors.leavesInDoubt(error) ? Kind.IN_DOUBT : Kind.FAILED, error);
    }

    boolean isSuccess() {
        return kind == Kind.RETURNED || kind == Kind.PASSED;
    }

    boolean isFailure() {
        return kind == Kind.FAILED || kind == Kind.REPORTED_FAILURE;
    }

    /** A failure that no transaction rolls back for, since nothing was thrown. */
    boolean isReturnedFailure() {
        return isFailure() && error == null;
    }

    /** The ending of a stream that has given both values. If only one is a failure, some of the work may be done. */
    Ending with(Ending next) {
        if (isFailure() != next.isFailure()) {
            return of(Kind.IN_DOUBT);
        }
        return kind.compareTo(next.kind) >= 0 ? this : next;
    }
}
