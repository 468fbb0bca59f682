package dev.guard.spring.web;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.util.Locale;
import java.util.Optional;
import org.springframework.context.MessageSource;
import org.springframework.context.support.ResourceBundleMessageSource;

/** Words a refusal for the user. Inject it into an {@code @ExceptionHandler} that wants Guard's wording. */
public final class RefusalMessages {
    private final MessageSource application;
    private final ResourceBundleMessageSource shipped = new ResourceBundleMessageSource();

    public RefusalMessages(MessageSource application) {
        this.application = application;
        shipped.setBasename("dev.guard.spring.web.refusals");
        shipped.setBundleClassLoader(RefusalMessages.class.getClassLoader());
        shipped.setDefaultEncoding("UTF-8");
        shipped.setFallbackToSystemLocale(false);
    }

    /**
     * The first there is of: the annotation's {@code message}, which may be a {@code MessageSource} code; the
     * application's {@code guard.refusal.<code>}; Guard's Chinese; Guard's English.
     */
    public String text(GuardException refusal, Locale locale) {
        return refusal.userMessage()
                .map(own -> lookUp(own, locale).orElse(own))
                .orElseGet(() -> standardText(refusal, locale));
    }

    private String standardText(GuardException refusal, Locale locale) {
        String code = "guard.refusal." + refusal.code();
        String text = lookUp(code, locale).orElseGet(() -> shipped.getMessage(code, null, locale));
        // Only invalid_request shows its cause, since without it the caller cannot know what to change.
        return refusal.detail()
                .filter(cause -> refusal.refusal() == Refusal.INVALID_REQUEST)
                .map(cause -> text + " (" + cause + ")")
                .orElse(text);
    }

    private Optional<String> lookUp(String code, Locale locale) {
        return Optional.ofNullable(application.getMessage(code, null, null, locale))
                .filter(text -> !text.equals(code));
    }
}
