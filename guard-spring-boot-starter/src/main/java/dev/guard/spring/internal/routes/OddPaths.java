package dev.guard.spring.internal.routes;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what a path pattern may legally hold, but hardly ever does on purpose. */
final class OddPaths {
    /** @param text what was found, in words */
    record Oddity(String text, String cure) {}

    private record Kind(Pattern pattern, String cure) {
        Kind(String regex, String cure) {
            this(Pattern.compile(regex), cure);
        }
    }

    private static final String ONE_EACH = "Give each pattern an entry of its own, with an ASCII comma between them.";
    private static final List<Kind> KINDS = List.of(
            new Kind("\\$\\{}", "Define the property that the placeholder names."),
            new Kind("://", "Leave out the scheme and the host."),
            new Kind("[#]", "Put the comment on a line of its own."),
            new Kind("[,;|，；、]", ONE_EACH),
            new Kind("[\\s\\p{Z}\\p{C}]", "Remove it. " + ONE_EACH),
            new Kind("[\\u3001-\\u3003\\uFF01-\\uFF0F\\uFF1A-\\uFF20\\uFF5B-\\uFF5E]", "Type the ASCII sign instead."),
            new Kind("[\"'‘’“”\\[\\]]", "Remove it. Outside YAML, a list has no brackets or quotes."),
            new Kind(
                    "/\\.[*+](?:$|/)|^/\\^|\\$$|\\\\",
                    "Write a pattern such as /docs/**, not a regular expression or a Windows path."),
            new Kind("\\?\\w+=", "Leave out the query string."),
            new Kind("%\\p{XDigit}{2}", "Write the character itself: patterns match the decoded path."),
            new Kind("//", "Write one slash."));

    /** A variable, whose regular expression may hold anything. */
    private static final Pattern VARIABLE = Pattern.compile("\\{(?:[^{}]|\\{[^{}]*})*}");

    private OddPaths() {}

    static Optional<Oddity> in(String pattern) {
        String text = VARIABLE.matcher(pattern).replaceAll("{}");
        for (Kind kind : KINDS) {
            Matcher found = kind.pattern().matcher(text);
            if (found.find()) {
                return Optional.of(new Oddity(describe(found.group().replace("{}", "{...}")), kind.cure()));
            }
        }
        return Optional.empty();
    }

    /** Some cannot be seen, and some look like the right one. */
    private static String describe(String found) {
        int first = found.codePointAt(0);
        return first > ' ' && first <= '~' ? "'" + found + "'" : "U+%04X %s".formatted(first, Character.getName(first));
    }
}
