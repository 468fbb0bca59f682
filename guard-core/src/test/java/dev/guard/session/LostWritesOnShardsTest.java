package dev.guard.session;

import static dev.guard.session.Setup.check;
import static dev.guard.testing.Race.outcome;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Script;
import dev.guard.testing.ManualClock;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Two shards behind a proxy, of which one may be down. The first has the tag at which a search for masters begins. */
class LostWritesOnShardsTest {
    @AutoClose
    private final RedisServer first = RedisServer.start();

    @AutoClose
    private final RedisServer second = RedisServer.start();

    @AutoClose
    private final PlainTransport toFirst = new PlainTransport(first);

    @AutoClose
    private final PlainTransport toSecond = new PlainTransport(second);

    private volatile boolean firstIsDown;

    @AutoClose
    private final TestStore store = TestStore.on(new RedisTransport() {
        @Override
        public CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
            boolean isOnFirst = isOnFirst(new String(keys[0], UTF_8));
            return isOnFirst && firstIsDown
                    ? CompletableFuture.failedFuture(new RuntimeException("ERR Connection refused"))
                    : (isOnFirst ? toFirst : toSecond).eval(script, withSource, keys, args);
        }
    });

    private final ManualClock clock = new ManualClock();
    private final String ann = user(true);
    private final String bob = user(false);

    private static boolean isOnFirst(String key) {
        return SlotHash.getSlot(key) % 2 == SlotHash.getSlot("{0}") % 2;
    }

    private String user(boolean onFirst) {
        return IntStream.range(0, 1000)
                .mapToObj(Integer::toString)
                .filter(id -> isOnFirst(store.keyPrefix() + "s::" + id) == onFirst)
                .findFirst()
                .orElseThrow();
    }

    private void eventually(String expected, Supplier<String> outcome) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> {
                    clock.advance(Duration.ofMillis(100));
                    return outcome.get().equals(expected);
                });
    }

    @Test
    void aMasterRecoversWhileAnotherIsDown() {
        Sessions sessions = new Setup().on(store.node(clock));
        Tokens anns = sessions.login(Login.of(ann));
        Tokens bobs = sessions.login(Login.of(bob));
        first.commands().save();
        second.commands().save();
        sessions.kick(ann);
        sessions.kick(bob);

        firstIsDown = true;
        first.restart();
        second.restart();
        eventually("session_revoked", () -> check(sessions, bobs));

        firstIsDown = false;
        assertThat(check(sessions, anns)).isEqualTo("store_unavailable");
        eventually("session_revoked", () -> check(sessions, anns));
    }

    @Test
    void aNodeThatStartedWhileAMasterWasDownPausesOnlyThere() {
        firstIsDown = true;
        Backend backend = store.node(clock);
        Sessions sessions = new Setup().on(backend);
        await().atMost(Duration.ofSeconds(30)).until(() -> outcome(() -> sessions.login(Login.of(bob))), "ok"::equals);
        long polls = second.scriptCalls();
        await().until(() -> backend.redis().orElseThrow().problem().isPresent());
        await().pollDelay(Duration.ofSeconds(1)).until(() -> second.scriptCalls() > polls);

        firstIsDown = false;

        assertThat(outcome(() -> sessions.bannedUntil(ann))).isEqualTo("store_unavailable");
        eventually("ok", () -> outcome(() -> sessions.bannedUntil(ann)));
    }

    @Test
    void whereShardsHideTheirIdsOneThatIsDownStopsNoLoginOnAnother() {
        for (RedisServer shard : List.of(first, second)) {
            shard.commands().aclSetuser("default", new AclSetuserArgs().removeCommand(CommandType.INFO));
        }
        Sessions sessions = new Setup().on(store.node(clock));
        sessions.login(Login.of(ann));

        firstIsDown = true;

        eventually("ok", () -> outcome(() -> sessions.bannedUntil(bob)));
    }
}
