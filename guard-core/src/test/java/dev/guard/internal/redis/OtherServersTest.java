package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.support.Observer;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import io.lettuce.core.cluster.SlotHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Servers that the build cannot install. A real Redis stands in for each, behind a transport that adds its quirk. */
class OtherServersTest {
    private static final Script ECHO = Script.around("echo", "function run(keys, args) return { #keys, args[1] } end");

    @AutoClose
    private static final PlainTransport redis = new PlainTransport(RedisServer.shared());

    private static RedisScriptRunner runner(RedisTransport transport) {
        return new RedisScriptRunner(transport, "other:", Duration.ofSeconds(20), Sharded.AUTO, Observer.NONE);
    }

    /** Redis 5.0 and 6.0 show a script no version, and reject {@code SET ... PXAT}. */
    private static TestStore oldRedis() {
        return TestStore.on((script, withSource, keys, args) -> {
            String source =
                    script.source().replace("redis.REDIS_VERSION_NUM", "nil").replace("'PXAT'", "'UNKNOWN'");
            return redis.eval(new Script(script.name(), source), withSource, keys, args);
        });
    }

    @Test
    void withoutPxatKeysStillExpireOnTime() {
        Script write = Script.around("write", """
                function run(keys)
                  set_until(keys[1], 'a', now + 50000)
                  return { add_until(keys[2], 'b', now + 60000) and 1 or 0, add_until(keys[2], 'c', now + 900000) and 1 or 0 }
                end""");
        try (TestStore store = oldRedis()) {
            List<String> keys = List.of(store.keyPrefix() + "set", store.keyPrefix() + "add");

            Reply reply = store.nodeInRealTime(Clock.systemUTC())
                    .redis()
                    .orElseThrow()
                    .run(write, keys, List.of());

            assertThat(List.of(reply.number(0), reply.number(1))).containsExactly(1L, 0L);
            assertThat(keys).map(RedisServer.shared().commands()::get).containsExactly("a", "b");
            assertThat(keys).map(RedisServer.shared().commands()::pttl).allMatch(ttl -> ttl > 0 && ttl <= 60_000);
        }
    }

    @Test
    void theSelfTestUsesEveryCommandOfEveryScript() throws IOException {
        // Guard works on a server that refuses these.
        Set<String> optional = Set.of("info.lua", "read.lua", "server.lua");
        Set<String> used = new TreeSet<>();
        try (Stream<Path> files = Files.walk(Path.of("src/main/resources"))) {
            for (Path file : files.filter(path -> path.toString().endsWith(".lua")
                            && !optional.contains(path.getFileName().toString()))
                    .toList()) {
                used.addAll(commandsIn(Files.readString(file)));
            }
        }

        assertThat(commandsIn(Script.load(Probes.class, "self-test.lua").source()))
                .containsExactlyElementsOf(used);
    }

    private static Set<String> commandsIn(String lua) {
        return Pattern.compile("redis\\.p?call\\('(\\w+)'")
                .matcher(lua)
                .results()
                .map(call -> call.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Test
    void alibabasScriptCheckIsNamedWithItsSetting() {
        RuntimeException error = new RuntimeException(
                "ERR bad lua script for redis cluster, all the keys that the script uses should be passed using the KEYS array");
        try (RedisScriptRunner runner =
                runner((script, withSource, keys, args) -> CompletableFuture.failedFuture(error))) {
            assertThat(runner.setupProblems()).singleElement().asString().contains("script_check_enable to 0");
            assertThat(runner.problem()).isPresent();
        }
    }

    @Test
    void dragonflysFloatsAreReadAsIntegers() {
        RedisTransport floats = (script, withSource, keys, args) -> redis.eval(script, withSource, keys, args)
                .thenApply(reply -> reply.stream()
                        .map(value -> value instanceof Long number ? (Object) number.doubleValue() : value)
                        .toList());
        try (RedisScriptRunner runner = runner(floats)) {
            for (String text : List.of("1200", "1200.0", "1.2e+3")) {
                Reply reply = runner.run(ECHO, List.of("other:a"), List.of(text));

                assertThat(List.of(reply.number(0), reply.number(1))).containsExactly(1L, 1200L);
            }
        }
    }

    /** As when a team upgrades a cloud's single instance to its cluster edition, and the address stays. */
    @Test
    void aServerThatStartsToInsistOnOneSlotCostsNoCall() {
        AtomicBoolean insists = new AtomicBoolean();
        RedisTransport upgraded = (script, withSource, keys, args) -> insists.get()
                        && Stream.of(keys).map(SlotHash::getSlot).distinct().count() > 1
                ? CompletableFuture.failedFuture(new RuntimeException("ERR 'EVAL' command keys must in same slot"))
                : redis.eval(script, withSource, keys, args);
        try (RedisScriptRunner runner = runner(upgraded)) {
            assertThat(runner.groupOf("a")).isEqualTo(runner.groupOf("b"));
            insists.set(true);

            List<CompletableFuture<Reply>> calls = IntStream.range(0, 500)
                    .mapToObj(n -> runner.submit(ECHO, List.of("other:" + n), List.of("" + n)))
                    .toList();

            assertThat(calls)
                    .map(call -> (int) call.join().number(1))
                    .isEqualTo(IntStream.range(0, 500).boxed().toList());
            assertThat(runner.groupOf("a")).isNotEqualTo(runner.groupOf("b"));
            assertThat(Race.outcome(() -> runner.run(ECHO, List.of("other:a", "other:b"), List.of("1"))))
                    .isEqualTo("store_unavailable");
        }
    }

    @Test
    void anAddressThatLeadsToShardsAfterAnOutageIsTestedAgain() {
        try (RedisServer second = RedisServer.start();
                PlainTransport secondShard = new PlainTransport(second)) {
            AtomicReference<List<RedisTransport>> shards = new AtomicReference<>(List.of(redis));
            RedisTransport proxy = (script, withSource, keys, args) -> {
                List<RedisTransport> now = shards.get();
                return now.isEmpty()
                        ? CompletableFuture.failedFuture(new RuntimeException("ERR redis temporary failure"))
                        : now.get(SlotHash.getSlot(keys[0]) % now.size()).eval(script, withSource, keys, args);
            };
            try (RedisScriptRunner runner = runner(proxy)) {
                assertThat(runner.groupOf("a")).isEqualTo(runner.groupOf("b"));
                shards.set(List.of());
                assertThat(Race.outcome(() -> runner.run(ECHO, List.of("other:a"), List.of("1"))))
                        .isEqualTo("store_unavailable");
                await().until(() -> runner.problem().isPresent());

                shards.set(List.of(redis, secondShard));

                await().until(() -> runner.problem().isEmpty());
                assertThat(runner.groupOf("a")).isNotEqualTo(runner.groupOf("b"));
            }
        }
    }

    @Test
    void aCallWaitsForASlotThatMovesQuickly() {
        AtomicBoolean moving = new AtomicBoolean();
        RedisTransport migrating = (script, withSource, keys, args) -> moving.getAndSet(false)
                ? CompletableFuture.failedFuture(
                        new RuntimeException("TRYAGAIN Multiple keys request during rehashing of slot"))
                : redis.eval(script, withSource, keys, args);
        try (RedisScriptRunner runner = runner(migrating)) {
            // The wait is short, so a busy machine may use it up.
            await().until(() -> {
                moving.set(true);
                return Race.outcome(() -> runner.run(ECHO, List.of("other:a"), List.of("1")))
                        .equals("ok");
            });
        }
    }
}
