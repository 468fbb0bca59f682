package dev.guard.internal.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import net.jqwik.api.constraints.UniqueElements;

class KeyTextTest {
    @Property(seed = "1", tries = 200)
    void differentTextsReachRedisAsDifferentBytes(
            @ForAll @Size(30) @UniqueElements
                    List<@Chars({'a', '#', ':', '{', '?', ' ', '张', '\ud800', '\ud801'}) @StringLength(max = 3) String>
                            texts) {
        assertThat(texts.stream().map(text -> new String(KeyText.tail(text).getBytes(UTF_8), UTF_8)))
                .doesNotHaveDuplicates();
    }

    @Property(seed = "2")
    void aSegmentIsShortAndHasNoBraceColonOrLineBreak(@ForAll String text) {
        assertThat(KeyText.segment(text)).hasSizeBetween(1, 64).doesNotContain("{", "}", ":", "\n");
    }

    @Example
    void textThatLooksLikeADigestIsNotTakenForOne() {
        String digest = KeyText.tail("x".repeat(1 << 20));

        assertThat(KeyText.tail(digest)).isNotEqualTo(digest);
    }

    @Example
    void theMappingThatStoredKeysDependOnStaysAsItIs() {
        assertThat(KeyText.tail("login:张三")).isEqualTo("login:张三");
        assertThat(KeyText.segment("a:b")).isEqualTo("#yyTJ7KveTg7_OlP5FQCWcn0BkC2");
    }
}
