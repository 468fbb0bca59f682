package dev.guard.spring.docs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The last release's manual is still right: its Java snippets are in code that is compiled and tested today, and its
 * properties exist. {@code .ci/upgrade} runs this test, on the pages that {@code .ci/release-examples} takes from git.
 * So when a page gets a better example, keep the old one in a test, or give it an upgrade step in that script.
 */
class ReleasedManualIT {
    private final ManualTest checks = new ManualTest();

    /** The Chinese pages have the same snippets. */
    static List<Page> pages() {
        Path root = Path.of(System.getProperty("guard.release.examples", "run this test with .ci/upgrade"));
        return Stream.concat(Stream.of(root.resolve("README.md")), Page.filesIn(root.resolve("docs"), 1).stream())
                .filter(file -> file.toString().endsWith(".md"))
                .map(Page::new)
                .toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaSnippetIsStillInCompiledCode(Page page) {
        checks.everyJavaSnippetComesFromCompiledCode(page);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyPropertyStillExists(Page page) throws IOException {
        checks.everyPropertyInASnippetExists(page);
    }
}
