package dev.guard.spring.internal.aop;

import org.jspecify.annotations.Nullable;

/**
 * How some work ended. Work whose end is in doubt, as after a timeout or a disconnect, has no ending at all.
 *
 * @param error what the work threw, or signalled later; null if it gave a value
 * @param errorStatus whether its value stands for an HTTP status of 400 or above
 */
record Ending(@Nullable Throwable error, boolean errorStatus) {

    static Ending returned(boolean errorStatus) {
        return new Ending(null, errorStatus);
    }

    static Ending threw(Throwable error) {
        return new Ending(error, false);
    }

    boolean isSuccess() {
        return error == null && !errorStatus;
    }
}
