package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupMistakes;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.env.PropertyResolver;

/** Resolves the <code>${...}</code> placeholders in an annotation's text, once, at start-up. */
public final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^}]*}");

    private final PropertyResolver properties;
    private final SetupMistakes mistakes;

    Placeholders(PropertyResolver properties, SetupMistakes mistakes) {
        this.properties = properties;
        this.mistakes = mistakes;
    }

    /** A message for clients. It is empty, for Guard's own wording, if a placeholder in it has no value. */
    public String inMessage(String text, String where) {
        if (text.contains("#{")) {
            mistakes.add(
                    "The text \"" + text + "\" in " + where + " has #{...}, which clients see as it is.",
                    "Write plain text, a ${property} or a MessageSource code.");
        }
        return resolve(text, where).orElse("");
    }

    /** A placeholder with no value stays in the text. */
    String inExpression(String text, String where) {
        if (text.contains("${random.")) {
            mistakes.add(
                    "The text \"" + text + "\" in " + where + " has a random value, which differs on each node.",
                    "Use a property that all nodes share.");
        }
        return resolve(text, where).orElse(text);
    }

    private Optional<String> resolve(String text, String where) {
        String resolved;
        try {
            resolved = properties.resolvePlaceholders(text);
        } catch (IllegalArgumentException circular) {
            resolved = text;
        }
        Matcher left = PLACEHOLDER.matcher(resolved);
        if (!left.find()) {
            return Optional.of(resolved);
        }
        mistakes.add(
                "The text \"" + text + "\" in " + where + " has " + left.group() + ", which no property resolves.",
                "Define that property, or give a default as in ${name:default}. An expression is written #{...}.");
        return Optional.empty();
    }
}
