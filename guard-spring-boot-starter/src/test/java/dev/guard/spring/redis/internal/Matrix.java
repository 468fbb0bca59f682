package dev.guard.spring.redis.internal;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Chooses a test's cases: a few by default, and all of them under {@code ./test.sh -Pmatrix}. */
final class Matrix {
    private static final boolean FULL = Boolean.getBoolean("guard.matrix");

    private Matrix() {}

    @SafeVarargs
    static <T> Stream<T> allOr(T[] all, T... usual) {
        return Arrays.stream(FULL ? all : usual);
    }

    /** Every value with every client. By default each value runs once, and the clients take turns. */
    static Stream<Arguments> clientsWith(Enum<?>... values) {
        Client[] clients = Client.values();
        return FULL
                ? everyClientWith(values)
                : IntStream.range(0, values.length).mapToObj(i -> Arguments.of(clients[i % clients.length], values[i]));
    }

    static Stream<Arguments> everyClientWith(Enum<?>... values) {
        return Arrays.stream(Client.values())
                .flatMap(client -> Arrays.stream(values).map(value -> Arguments.of(client, value)));
    }
}
