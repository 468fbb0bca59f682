package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.persistence.Id;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Month;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.RequestEntity;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockMultipartFile;
import org.springframework.mock.web.MockPart;
import org.springframework.validation.BeanPropertyBindingResult;

class ArgumentTextTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    record Secretive(String password) {
        @Override
        public String toString() {
            return "Secretive[***]";
        }
    }

    record Row(@Id long id, Object content) {}

    interface Archive {
        record Row(long id, Object content) {}
    }

    @SuppressWarnings("serial")
    static class Money extends BigDecimal {
        Money(String amount) {
            super(amount);
        }
    }

    record Export(String name) implements AutoCloseable {
        @Override
        public void close() {}
    }

    private static String text(Object... args) {
        return ArgumentText.of(args);
    }

    private static Object cycle() {
        List<Object> children = new ArrayList<>();
        Row parent = new Row(1, children);
        children.add(new Row(2, parent));
        return parent;
    }

    static Stream<Arguments> pairs() throws IOException {
        String large = "x".repeat(1 << 20);
        return Stream.of(
                arguments(false, text(new Secretive("a")), text(new Secretive("b"))),
                arguments(false, text(new Row(7, "tea")), text(new Row(7, "ink"))),
                arguments(false, text(List.of("a, 1:b")), text(List.of("a", "b"))),
                arguments(false, text("null", 1), text(null, 1)),
                arguments(false, text(new int[] {1, 2}, 0), text(new int[] {2, 1}, 0)),
                arguments(false, text(URI.create("a")), text(URI.create("b"))),
                arguments(false, text(new Row(1, large + "a")), text(new Row(1, large + "b"))),
                arguments(false, text(JSON.readTree("{\"a\":[1]}")), text(JSON.readTree("{\"a\":[2]}"))),
                arguments(
                        false,
                        text(new MockPart("f", "a.png", new byte[1])),
                        text(new MockPart("f", "a.png", new byte[2]))),
                arguments(
                        false,
                        text(new MockMultipartFile("f", "a.png", null, new byte[1])),
                        text(new MockMultipartFile("f", "b.png", null, new byte[1]))),
                arguments(
                        false,
                        text(new MockMultipartFile("f", "a.png", null, new byte[1])),
                        text(new MockMultipartFile("f", "a.png", null, new byte[] {9}))),
                arguments(
                        true,
                        text(new MockMultipartFile("f", "a.png", null, new byte[] {9})),
                        text(new MockMultipartFile("f", "a.png", null, new byte[] {9}))),
                arguments(false, text(Map.of("id", 1)), text(Map.of("id", "1"))),
                arguments(false, text(1), text(1L)),
                arguments(false, text(new Money("1")), text(new Money("2"))),
                arguments(false, text(Month.MAY), text("MAY")),
                arguments(false, text(List.of()), text(Map.of())),
                arguments(false, text(new Row(1, "a")), text(new Archive.Row(1, "a"))),
                arguments(false, text(new Export("a")), text(new Export("b"))),
                arguments(false, text(ByteBuffer.allocate(1)), text(ByteBuffer.wrap(new byte[] {9}))),
                arguments(true, text(new Export("a")), text(new Export("a"))),
                arguments(true, text(List.of(1)), text(new ArrayList<>(List.of(1)))),
                arguments(true, text(new StringWriter().append("a")), text(new StringWriter())),
                arguments(true, text(JSON.readTree("{\"a\":1,\"b\":2}")), text(JSON.readTree("{\"b\":2,\"a\":1}"))),
                arguments(true, text(cycle(), Map.of("a", new byte[2])), text(cycle(), Map.of("a", new byte[2]))),
                arguments(
                        true,
                        text(RequestEntity.post("/").header("Trace", "1").body("tea")),
                        text(RequestEntity.post("/").header("Trace", "2").body("tea"))),
                arguments(
                        true,
                        text(new MockHttpServletRequest("GET", "/a"), new BeanPropertyBindingResult(1, "a")),
                        text(new MockHttpServletRequest("GET", "/b"), new BeanPropertyBindingResult(2, "b"))));
    }

    @ParameterizedTest
    @MethodSource("pairs")
    void argumentsHaveTheSameTextExactlyIfTheyHaveTheSameContent(boolean same, String one, String other) {
        assertThat(one.equals(other)).isEqualTo(same);
    }

    @Test
    void argumentsThatAreTooLargeOrTooDeepAreRefused() {
        Object deep = Stream.<Object>iterate("core", inner -> new Row(1, inner))
                .skip(100)
                .findFirst()
                .orElseThrow();
        assertThatThrownBy(() -> text(deep)).hasMessageContaining("too deeply nested");
        assertThatThrownBy(() -> text(Collections.nCopies(2_000_000, null))).hasMessageContaining("too large");
    }
}
