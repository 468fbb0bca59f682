package dev.guard.spring.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page of the manual. */
record Page(Path file) {
    /** Tests run in the module's folder. */
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(\\w*)\\R(.*?)^ *```");
    private static final Pattern LINK = Pattern.compile("(?:]\\(|\\b(?:src|href)=\")([^)\"\\s]+)");
    private static final Pattern ANCHOR = Pattern.compile("<a id=\"([^\"]+)\">");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

    /** The READMEs, the changelogs and everything in docs. */
    static List<Page> all() {
        return Stream.concat(
                        filesIn(ROOT, 1).stream()
                                .filter(file -> file.getFileName().toString().matches("(README|CHANGELOG).*")),
                        filesIn(ROOT.resolve("docs"), Integer.MAX_VALUE).stream())
                .filter(file -> file.toString().endsWith(".md"))
                .map(Page::new)
                .toList();
    }

    static List<Path> filesIn(Path folder, int depth) {
        try (Stream<Path> files = Files.walk(folder, depth)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<String> codeIn(String language) {
        return BLOCK.matcher(read(file))
                .results()
                .filter(block -> block.group(1).equals(language))
                .map(block -> block.group(2))
                .toList();
    }

    List<String> links() {
        return LINK.matcher(prose().replaceAll("`[^`\\n]*`", ""))
                .results()
                .map(link -> link.group(1))
                .toList();
    }

    /** Every block, without the comments that a translation may change. */
    List<String> code() {
        return BLOCK.matcher(read(file))
                .results()
                .map(block -> block.group(1) + " " + block.group(2).replaceAll("(?m)(^|[ \\t])(//|#|--) .*", ""))
                .map(block -> block.replaceAll("\\s+", " ").strip())
                .toList();
    }

    List<String> anchors() {
        return Stream.concat(headingAnchors().stream(), writtenAnchors().stream())
                .toList();
    }

    List<String> writtenAnchors() {
        return ANCHOR.matcher(prose()).results().map(anchor -> anchor.group(1)).toList();
    }

    /** As GitHub makes them. */
    List<String> headingAnchors() {
        return HEADING.matcher(prose())
                .results()
                .map(heading -> heading.group(1).strip().toLowerCase(Locale.ROOT))
                .map(heading -> heading.replaceAll("[^\\p{L}\\p{N} _-]", "").replace(' ', '-'))
                .toList();
    }

    String prose() {
        return BLOCK.matcher(read(file)).replaceAll("");
    }

    @Override
    public String toString() {
        return ROOT.relativize(file).toString();
    }
}
