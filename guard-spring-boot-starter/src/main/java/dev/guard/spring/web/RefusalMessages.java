package dev.guard.spring.web;

import dev.guard.GuardException;
import java.util.Locale;

/** Words a refusal for the user. Inject it into an {@code @ExceptionHandler} that wants Guard's wording. */
public interface RefusalMessages {
    /**
     * The first there is of: the annotation's {@code message}, which may be a {@code MessageSource} code; the
     * application's {@code guard.refusal.<code>}; Guard's Chinese; Guard's English.
     */
    String text(GuardException refusal, Locale locale);
}
