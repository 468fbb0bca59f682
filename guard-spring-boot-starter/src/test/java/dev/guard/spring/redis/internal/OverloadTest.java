package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Sharded;
import dev.guard.ratelimit.Limit;
import dev.guard.session.Tokens;
import dev.guard.testing.DelayRelay;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.convert.DurationStyle;

/** More callers than a healthy Redis can serve in two batches, because a round trip takes a tenth of the timeout. */
class OverloadTest {
    private static final int CALLERS = 4000;
    private static final Limit ONE = Limit.of(1, 1, Duration.ofDays(1));
    private static final Limit PLENTY = Limit.of(1_000_000, 1, Duration.ofDays(1));
    /** Longer than the default, because a busy machine is slow to run 4,000 threads. At 500ms, Redis is 50 ms away. */
    private static final Duration TIMEOUT = DurationStyle.detectAndParse(System.getProperty("guard.timeout", "3s"));

    private final RedisServer redis = RedisServer.start();
    private final DelayRelay relay = DelayRelay.to(redis, Duration.ZERO);

    @AutoClose
    private final Topology topology = Topology.at(relay.host(), relay.port(), List.of(redis), relay);

    static Stream<Client> clients() {
        return Matrix.allOr(Client.values(), Client.LETTUCE);
    }

    /** The buckets are emptied through another node, so that the one under test cannot refuse from memory. */
    private void emptyBuckets(Client.Started started, int count) {
        Node other = started.node(Duration.ofSeconds(20));
        Race.of(
                50,
                thread -> IntStream.iterate(thread, key -> key < count, key -> key + 50)
                        .filter(key -> other.take("empty:" + key, ONE).equals("ok"))
                        .count());
    }

    @ParameterizedTest
    @MethodSource("clients")
    void fourThousandCallersAndABystanderAreAllServed(Client client) {
        try (Client.Started started = client.start(topology)) {
            emptyBuckets(started, CALLERS + 1);
            Node node = started.node(TIMEOUT);
            Tokens bystander = node.login("bystander");
            node.check(bystander);
            IntFunction<List<String>> calls = caller ->
                    List.of(node.take("hot", PLENTY), node.take("empty:" + caller, ONE), node.take("hot", PLENTY));
            // Once alone, so that the crowd does not also race to load the same classes.
            assertThat(calls.apply(CALLERS)).containsExactly("ok", "rate_limited", "ok");
            relay.setRoundTrip(TIMEOUT.dividedBy(10));

            List<List<String>> outcomes = Race.of(
                    CALLERS + 1,
                    caller -> caller < CALLERS
                            ? calls.apply(caller)
                            : Stream.generate(() -> node.runner().problem().isEmpty() ? node.check(bystander) : "down")
                                    .limit(4)
                                    .distinct()
                                    .toList());

            assertThat(Set.copyOf(outcomes.subList(0, CALLERS))).containsExactly(List.of("ok", "rate_limited", "ok"));
            assertThat(outcomes.get(CALLERS)).containsExactly("ok");
            assertThat(node.runner().problem()).isEmpty();
            assertThat(node.buckets().peek("hot", PLENTY).remaining()).isEqualTo(1_000_000 - 2 * (CALLERS + 1));
        }
    }

    /** Where keys cannot share a script, Jedis's eight connections carry 80 calls in one timeout. */
    @Test
    void callsThatCannotBeServedAreRefusedAndNeverAdmitted() {
        try (Client.Started started = Client.JEDIS.start(topology)) {
            emptyBuckets(started, 900);
            Node node = started.node(Duration.ofSeconds(1), Sharded.TRUE);
            relay.setRoundTrip(Duration.ofMillis(100));

            List<List<String>> outcomes = Race.of(
                    300,
                    caller -> IntStream.range(0, 3)
                            .mapToObj(round -> node.take("empty:" + (3 * caller + round), ONE) + " "
                                    + node.runner().problem().isEmpty())
                            .toList());

            assertThat(outcomes.stream().flatMap(List::stream).distinct())
                    .containsOnly("rate_limited true", "store_unavailable true");
            assertThat(outcomes)
                    .as("the queue keeps moving")
                    .anyMatch(rounds -> rounds.get(2).startsWith("rate_limited"));
        }
    }

    @Test
    void aRedisThatAlwaysAnswersTooLateIsAnOutage() {
        try (Client.Started started = Client.LETTUCE.start(topology)) {
            Node node = started.node(Duration.ofMillis(300));
            relay.setRoundTrip(Duration.ofMillis(450));

            try (Load unused = new Load(8, thread -> node.take("hot", PLENTY))) {
                await().until(() -> node.runner().problem().isPresent());
            }
            assertThat(node.take("a", ONE)).isEqualTo("ok");
        }
    }
}
