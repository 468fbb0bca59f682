package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.guard.spring.internal.request.RequestView;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.util.ClassUtils;

class PunctuationTest {
    private static final KeyExpression KEY = new KeyExpressions(
                    new StaticListableBeanFactory(), null, null, ZoneOffset.UTC, new MockEnvironment(), () -> {})
            .compile("#p0", ClassUtils.getMethod(Consumer.class, "accept", Object.class), "a limit");

    record Pair(Object a, Object b) {}

    /** It prints as Lombok does, with one field masked and one left out. */
    record Login(String user, String realm, String password, String nonce) {
        @Override
        public String toString() {
            return "Login(user=" + user + ", realm=" + realm + ", password=***)";
        }
    }

    private static Call with(Object value) {
        return new Call(new Object[] {value}, RequestView.NONE);
    }

    private static String key(Object value) {
        return KEY.distinctText(with(value));
    }

    static Stream<Arguments> alike() {
        return Stream.of(
                arguments(List.of("a, b"), List.of("a", "b")),
                arguments(List.of("a, b", "a", "b"), List.of("a", "b", "a, b")),
                arguments(new String[] {"a, b"}, new String[] {"a", "b"}),
                arguments(Set.of("a, b"), Set.of("a", "b")),
                arguments(List.of(""), List.of()),
                arguments(List.of("null"), Collections.singletonList(null)),
                arguments(List.of("[a]"), List.of(List.of("a"))),
                arguments(Map.of("a", "1, b=2"), Map.of("a", "1", "b", "2")),
                arguments(Map.of("a=b", "c"), Map.of("a", "b=c")),
                arguments(new Pair("1, b=2", "3"), new Pair("1", "2, b=3")),
                arguments(new Pair(new String[] {"a, b"}, 1), new Pair(new String[] {"a", "b"}, 1)),
                arguments(new Login("a, realm=b", "c", "", ""), new Login("a", "b, realm=c", "", "")),
                arguments(
                        Map.of("k", new Pair(Optional.of(List.of("a, b")), 1)),
                        Map.of("k", new Pair(Optional.of(List.of("a", "b")), 1))));
    }

    @ParameterizedTest
    @MethodSource("alike")
    void valuesThatPrintAlikeHaveTwoBucketsAndKeepTheirOneGate(Object one, Object other) {
        assertThat(key(one)).isNotEqualTo(key(other));
        assertThat(KEY.text(with(one))).isEqualTo(KEY.text(with(other)));
    }

    @Test
    void plainValuesKeepTheKeysThatAreStored() {
        assertThat(Stream.of(
                                "a, [b]",
                                List.of("a", "b,c", "", "x=y", 7),
                                new int[] {1, 2},
                                Map.of("b", "dG9rZW4=", "a", List.of("茶")),
                                new Pair("", null),
                                new ValueTextTest.Item("a, b"))
                        .map(PunctuationTest::key))
                .containsExactly(
                        "a, [b]",
                        "[a, b,c, , x=y, 7]",
                        "[1, 2]",
                        "{a=[茶], b=dG9rZW4=}",
                        "Pair[a=, b=null]",
                        "Item{sku=\"a, b\"}");
    }

    @Test
    void aFieldThatIsNotPrintedGivesNoNewBucket() {
        assertThat(key(new Login("ann", "shop", ", ", "[1]"))).isEqualTo("Login(user=ann, realm=shop, password=***)");
    }

    @Test
    void randomValuesShareAKeyOnlyIfTheyAreEqual() {
        Map<String, Object> byKey = new HashMap<>();
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            Object value = Collections.singletonList(randomValue(random, 2));
            assertThat(byKey.computeIfAbsent(key(value), first -> value)).isEqualTo(value);
        }
    }

    private static Object randomValue(Random random, int depth) {
        List<String> texts = Arrays.asList(
                "a", "", "a, a", "a=a", "[a", "a]", "[a]", "[]", "{a=a}", "null", "a, b=a", ", ", ",", " ");
        int size = random.nextInt(3);
        return switch (depth == 0 ? 0 : random.nextInt(5)) {
            case 0 -> texts.get(random.nextInt(texts.size()));
            case 1 -> new Pair(randomValue(random, depth - 1), size == 0 ? null : randomValue(random, depth - 1));
            case 2 -> {
                Map<Object, Object> map = new TreeMap<>();
                while (map.size() < size) {
                    map.put(randomValue(random, 0), randomValue(random, depth - 1));
                }
                yield map;
            }
            default ->
                Stream.generate(() -> randomValue(random, depth - 1))
                        .limit(size)
                        .toList();
        };
    }
}
