package dev.guard.spring.internal.request;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.UriUtils;
import org.springframework.web.util.pattern.PathPattern;

/**
 * The path by which a request is routed, and the one place that says how a pattern is matched against it.
 *
 * <p>Two servers may read one path differently. To a gateway, {@code /public/..;/admin} lies under {@code /public}. To the
 * service behind it, it may be {@code /admin}. So a pattern that restricts applies if it matches any reading, and one that
 * opens applies only if it matches every reading.
 */
public final class RoutedPath {
    /** What may change the segments of a path, and has no place in a name. */
    private static final Pattern RESHAPING = Pattern.compile(
            String.join(
                    "|",
                    // Matrix parameters, backslashes and doubled slashes.
                    "[;\\\\]|//",
                    // A segment of dots and spaces. Some servers trim the spaces, or cut it at an encoded sign.
                    "/(?:\\.|%20)++(?:/|$|%23|%3[bf])",
                    // Encoded control characters and slashes, and the start of an overlong or UTF-16 form of one.
                    "%(?:[01]\\p{XDigit}|7f|2f|5c|c[01]|e0%[89]|f0%8|u\\p{XDigit}{4})",
                    // Encoded letters, digits, dots, dashes and underscores, which no client needs to encode.
                    "%(?:2[de]|3\\d|[46][1-9a-f]|[57][\\da]|5f)"),
            Pattern.CASE_INSENSITIVE);

    /** A percent sign, hash, semicolon or question mark. A name may have one, but a server that decodes twice misreads it. */
    private static final Pattern ENCODED_SIGN = Pattern.compile("%(?:2[35]|3[bf])", Pattern.CASE_INSENSITIVE);

    private static final Pattern ENCODED_ASCII = Pattern.compile("%([0-7]\\p{XDigit})");
    private static final int MAX_DECODINGS = 3;

    private static final Pattern PARENT_SEGMENT = Pattern.compile("(^|[/\\\\])\\.\\.($|[/\\\\])");

    private final PathContainer sent;
    private final @Nullable String passedOn;
    private final @Nullable RoutedPath other;

    private RoutedPath(PathContainer sent, @Nullable String passedOn, @Nullable RoutedPath other) {
        this.sent = sent;
        this.passedOn = passedOn;
        this.other = other;
    }

    /** A path that this application answers by itself. */
    public static RoutedPath of(PathContainer sent) {
        return new RoutedPath(sent, null, null);
    }

    /**
     * A path that may be passed on to another server, whose reading nobody knows. Nothing opens it if its segments are in
     * doubt.
     *
     * @param whole the path as it was sent, with any prefix
     */
    public static RoutedPath passedOn(PathContainer sent, String whole) {
        return new RoutedPath(sent, whole, null);
    }

    /** The same request, which some of the application's routes match by another path. Both then count as readings. */
    public RoutedPath alsoRoutedBy(PathContainer path) {
        return new RoutedPath(sent, passedOn, of(path));
    }

    /** Parses a decoded path, or a route's pattern as if it were one. A semicolon in it starts no parameter. */
    public static PathContainer parseDecoded(String path) {
        return PathContainer.parsePath(
                UriUtils.encodePath(path, StandardCharsets.UTF_8).replace(";", "%3B"));
    }

    /** The path as it was sent, and then the most lenient server's reading if that differs. It has no final slash. */
    public List<PathContainer> readings() {
        String text = sent.value();
        List<PathContainer> own =
                (text.length() > 1 && text.endsWith("/")) || isAmbiguous(text) ? withLenient() : List.of(sent);
        return other == null
                ? own
                : Stream.concat(own.stream(), other.readings().stream()).toList();
    }

    /** To a server that parses what it has decoded, a question mark or a hash also ends the path. */
    private List<PathContainer> withLenient() {
        String lenient = normalized(sent.value());
        String cut = passedOn == null ? lenient : lenient.replaceFirst("(?s)/?[?#].*", "");
        return cut.equals(lenient)
                ? List.of(sent, PathContainer.parsePath(lenient))
                : List.of(sent, PathContainer.parsePath(lenient), PathContainer.parsePath(cut));
    }

    /** Whether patterns that open something apply. With a {@code ..} segment none does: it may lead to another folder. */
    public boolean isOpenedBy(List<PathPattern> patterns) {
        if (!matches(patterns, sent) || (other != null && !other.isOpenedBy(patterns))) {
            return false;
        } else if (!isAmbiguous(passedOn == null ? sent.value() : passedOn)) {
            return true;
        }
        return !(passedOn == null ? hasParentSegment() : mayBeReshaped(passedOn))
                && withLenient().stream().allMatch(reading -> matches(patterns, reading));
    }

    /** Whether a server that decodes the path, however often, may find other segments in it. */
    private static boolean mayBeReshaped(String rawPath) {
        String path = rawPath;
        for (int i = 0; i < MAX_DECODINGS && !RESHAPING.matcher(path).find(); i++) {
            if (!path.contains("%25")) {
                return false;
            }
            path = path.replace("%25", "%");
        }
        return true;
    }

    public static boolean matches(List<PathPattern> patterns, PathContainer path) {
        for (PathPattern pattern : patterns) {
            if (pattern.matches(path)) {
                return true;
            }
        }
        return false;
    }

    /** Whether it has a {@code ..} segment, by which its readings may lie in different folders. */
    public boolean hasParentSegment() {
        return (other != null && other.hasParentSegment())
                || sent.elements().stream()
                        .anyMatch(element -> element instanceof PathContainer.PathSegment segment
                                && PARENT_SEGMENT
                                        .matcher(segment.valueToMatch())
                                        .find());
    }

    /** Takes the path as it was sent. Other encoded text, such as Chinese or a space in a name, is not ambiguous. */
    static boolean isAmbiguous(String rawPath) {
        // Most paths have none of these, and need no regular expression.
        boolean suspect = rawPath.contains("%")
                || rawPath.contains(";")
                || rawPath.contains("\\")
                || rawPath.contains("//")
                || rawPath.contains("/.");
        return suspect
                && (RESHAPING.matcher(rawPath).find()
                        || ENCODED_SIGN.matcher(rawPath).find());
    }

    /** The path as the most lenient server would read it, still encoded outside ASCII. */
    static String normalized(String rawPath) {
        String path = rawPath;
        for (int i = 0; i < MAX_DECODINGS; i++) {
            path = ENCODED_ASCII
                    .matcher(path)
                    .replaceAll(found ->
                            Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1), 16))));
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : path.split("[/\\\\]", -1)) {
            String name = segment.replaceFirst("(?s);.*", "").strip();
            if (name.equals("..")) {
                segments.pollLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                segments.add(name.replaceAll("%(?!\\p{XDigit}{2})", "%25"));
            }
        }
        return "/" + String.join("/", segments);
    }
}
