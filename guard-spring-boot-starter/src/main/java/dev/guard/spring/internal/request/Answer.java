package dev.guard.spring.internal.request;

import org.jspecify.annotations.Nullable;

/**
 * What a result or a response says, without the types of either web stack.
 *
 * @param status the HTTP status; 200 where none was chosen
 * @param content the body or the view; null if there is none
 * @param mayHideAFailure whether it is a redirect or a view by its name, as a form's login reports failure with
 */
public record Answer(int status, @Nullable Object content, boolean mayHideAFailure) {
    public static final int OK = 200;

    public Answer(int status, @Nullable Object content) {
        this(status, content, false);
    }

    /** For a body that comes later, and that Guard cannot follow. */
    public static Answer unseen(int status) {
        return new Answer(status, null, true);
    }

    public static boolean isError(int status) {
        return status >= 400;
    }

    public static boolean isRedirect(int status) {
        return status > 300 && status < 400 && status != 304;
    }
}
