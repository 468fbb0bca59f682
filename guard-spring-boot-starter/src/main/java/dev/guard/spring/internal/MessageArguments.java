package dev.guard.spring.internal;

import java.text.MessageFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts numbers into a message. {@link MessageFormat} would drop its apostrophes and fail at its other braces, so it is
 * given only a placeholder that names a format, such as <code>{1,choice,1#a minute|1&lt;{1} minutes}</code>.
 */
public final class MessageArguments {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\d)(,(?:[^{}]|\\{[^{}]*+})*+)?}");

    private MessageArguments() {}

    /** A message with no placeholder for these numbers stays as it is. */
    public static String fill(String message, List<Long> numbers, Locale locale) {
        if (numbers.isEmpty() || message.indexOf('{') < 0) {
            return message;
        }
        String filled = PLACEHOLDER
                .matcher(message)
                .replaceAll(placeholder -> Matcher.quoteReplacement(textOf(placeholder, numbers, locale)));
        // Whoever is used to MessageFormat doubles the apostrophes of a message that has arguments.
        return filled.equals(message) ? message : filled.replace("''", "'");
    }

    private static String textOf(MatchResult placeholder, List<Long> numbers, Locale locale) {
        int position = Integer.parseInt(placeholder.group(1));
        if (position >= numbers.size()) {
            return placeholder.group();
        }
        try {
            return placeholder.group(2) == null
                    ? numbers.get(position).toString()
                    : new MessageFormat(placeholder.group(), locale).format(numbers.toArray());
        } catch (IllegalArgumentException noFormat) {
            return placeholder.group();
        }
    }
}
