package dev.guard.spring.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

class RoutedPathTest {
    private static final List<String> PIECES = List.of(
            "/",
            "/",
            "/",
            "a",
            "b",
            ".",
            "..",
            ";",
            "\\",
            "%2e",
            "%2E",
            "%2f",
            "%25",
            "%5C",
            "%3b",
            "%61",
            "%E4%B9%A6",
            "~",
            "2e",
            "-");

    @Test
    void aPathThatIsNotAmbiguousHasOneReadingAndEveryReadingCanBeParsed() {
        long seed = System.nanoTime();
        Random random = new Random(seed);
        int plain = 0;
        for (int i = 0; i < 5_000; i++) {
            String path = random.ints(random.nextInt(6), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(Collectors.joining("", "/", "z"));
            String read = PathContainer.parsePath(RoutedPath.normalized(path)).value();

            assertThat(read + "/").as("%s, seed %d", path, seed).doesNotContain("/../", "/./", ";", "\\");
            if (!RoutedPath.isAmbiguous(path)) {
                plain++;
                assertThat(read).as("seed %d", seed).isEqualTo(path);
            }
        }
        assertThat(plain).as("seed %d", seed).isGreaterThan(500);
    }

    @Test
    void aPatternOpensOnlyWhatItMatchesInEveryReadingAndNothingAmbiguousThatIsPassedOn() {
        List<PathPattern> open = List.of(PathPatternParser.defaultInstance.parse("/open/**"));

        assertThat(RoutedPath.of(PathContainer.parsePath("/open;v=1/a")).isOpenedBy(open))
                .isTrue();
        assertThat(RoutedPath.of(PathContainer.parsePath("/open/%252e%252e/a")).isOpenedBy(open))
                .isFalse();
        assertThat(RoutedPath.passedOn(PathContainer.parsePath("/open;v=1/a"), "/open;v=1/a")
                        .isOpenedBy(open))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "/open/50%25-off.png, true",
        "/open/%25/c%23%3f%3b.png, true",
        "/open/..%3b/a, false",
        "/open/..%253f, false",
        "/open/%252e%252e/a, false",
        "/open/%25252f, false",
        "/open/%25u002e%25u002e/a, false",
        "/open/%2525252525, false",
        "/images/50%25.png, true",
        "/images/secret%3F.png, false",
        "/images/secret%3B.png, false"
    })
    void anEncodedSignThatIsPassedOnIsPublicIfEveryDecodingIs(String path, boolean open) {
        List<PathPattern> patterns = List.of(
                PathPatternParser.defaultInstance.parse("/open/**"),
                PathPatternParser.defaultInstance.parse("/images/*.png"));

        assertThat(RoutedPath.passedOn(PathContainer.parsePath(path), path).isOpenedBy(patterns))
                .isEqualTo(open);
    }
}
