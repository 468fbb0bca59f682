package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.Durations;
import dev.guard.spring.internal.SetupException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.StringUtils;

/**
 * Resolves the <code>${...}</code> placeholders in an annotation's text, once, at start-up. Each method takes the text's
 * place, such as {@code the key of @RateLimiter on Shop.buy}, and throws a {@link SetupException} that names it.
 */
public final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^}]*}");

    private final PropertyResolver properties;

    public Placeholders(PropertyResolver properties) {
        this.properties = properties;
    }

    /** A message for clients. */
    public String inMessage(String text, String where) {
        if (text.contains("#{")) {
            throw mistake(
                    text,
                    where,
                    "#{...}, which clients would see as it is",
                    "Write plain text, a ${property} or a MessageSource code.");
        }
        return inText(text, where);
    }

    public Duration inDuration(String text, String where) {
        return Durations.read(StringUtils.capitalize(where), inText(text, where));
    }

    String inExpression(String text, String where) {
        if (text.contains("${random.")) {
            throw mistake(
                    text, where, "a random value, which differs on each node", "Use a property that all nodes share.");
        }
        return inText(text, where);
    }

    public String inText(String text, String where) {
        String resolved;
        try {
            resolved = properties.resolvePlaceholders(text);
        } catch (IllegalArgumentException circular) {
            resolved = text;
        }
        Matcher left = PLACEHOLDER.matcher(resolved);
        if (left.find()) {
            throw mistake(
                    text,
                    where,
                    left.group() + ", which no property resolves",
                    "Define that property, or give a default as in ${name:default}. An expression is written #{...}.");
        }
        return resolved;
    }

    private static SetupException mistake(String text, String where, String has, String cure) {
        return new SetupException("The text \"" + text + "\" in " + where + " has " + has + ".", cure);
    }
}
