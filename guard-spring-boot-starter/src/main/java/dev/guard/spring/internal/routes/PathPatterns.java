package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import java.util.List;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Parses the path patterns in Guard's settings. */
public final class PathPatterns {
    private static final String CURE = "Write one path pattern for each entry, such as /login, /docs/** or /trains/{code}.";

    private PathPatterns() {}

    /** Leaves out blank entries, and those that are mistakes. */
    public static List<PathPattern> parse(
            String property, List<String> entries, PathPatternParser parser, SetupMistakes mistakes) {
        return entries.stream()
                .filter(entry -> !entry.isBlank())
                .flatMap(entry -> mistakes.attempt(() -> parse(property, entry.strip(), parser)).stream())
                .toList();
    }

    public static PathPattern parse(String property, String text, PathPatternParser parser) {
        try {
            return parser.parse(parser.initFullPathPattern(text));
        } catch (PatternParseException e) {
            throw new SetupException(property + " has '" + text + "': " + e.getMessage() + ".", CURE, e);
        }
    }
}
