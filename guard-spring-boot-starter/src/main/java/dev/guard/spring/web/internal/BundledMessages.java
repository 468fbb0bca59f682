package dev.guard.spring.web.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.spring.internal.MessageArguments;
import dev.guard.spring.web.RefusalMessages;
import java.util.Locale;
import java.util.Optional;
import org.springframework.context.MessageSource;
import org.springframework.context.support.ResourceBundleMessageSource;

/** Words a refusal from the application's messages, and else from those that Guard ships. */
public final class BundledMessages implements RefusalMessages {
    private final MessageSource application;
    private final ResourceBundleMessageSource shipped = new ResourceBundleMessageSource();

    public BundledMessages(MessageSource application) {
        this.application = application;
        shipped.setBasename("dev.guard.spring.web.refusals");
        shipped.setBundleClassLoader(BundledMessages.class.getClassLoader());
        shipped.setDefaultEncoding("UTF-8");
        shipped.setFallbackToSystemLocale(false);
    }

    @Override
    public String text(GuardException refusal, Locale locale) {
        return refusal.userMessage()
                .map(own -> lookUp(own, locale)
                        .map(text -> MessageArguments.fill(text, refusal.messageArguments(), locale))
                        .orElse(own))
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
