package dev.guard.spring.internal.routes;

import dev.guard.spring.internal.SetupMistakes;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Parses the path patterns in Guard's settings. */
public final class PathPatterns {
    private PathPatterns() {}

    /** Leaves out blank entries, and those that are mistakes. */
    public static List<PathPattern> parse(
            String property, List<String> entries, PathPatternParser parser, SetupMistakes mistakes) {
        List<PathPattern> patterns = new ArrayList<>();
        for (String entry : entries) {
            try {
                if (!entry.isBlank()) {
                    patterns.add(parser.parse(parser.initFullPathPattern(entry.strip())));
                }
            } catch (PatternParseException e) {
                String usual = "Write one path pattern for each entry, such as /login, /docs/** or /trains/{code}.";
                mistakes.add(
                        property + " has \"" + entry + "\": " + e.getMessage() + ".",
                        OddPaths.in(entry.strip())
                                .map(odd -> "It has the " + odd.text() + " in it. " + odd.cure())
                                .orElse(usual));
            }
        }
        return List.copyOf(patterns);
    }
}
