package dev.guard.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.PlainTransport;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One user with as many sessions as a record holds must not keep Redis busy for everyone else. */
class ManySessionsTest {
    private static final int CALLERS = 200;
    private static final Login BUSY = Login.of("busy")
            .roles(IntStream.range(0, 20)
                    .mapToObj(role -> "a-long-role-name-" + role)
                    .toList());

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final PlainTransport transport = new PlainTransport(redis);

    @AutoClose
    private final TestStore store = TestStore.on(transport);

    /** Redis stands still until the callers have queued, so that they share batches however fast the machine is. */
    private <T> List<T> together(Supplier<T> call) {
        redis.commands().configResetstat();
        redis.commands().clientPause(500);
        return Race.of(CALLERS, caller -> call.get());
    }

    private long count(String command) {
        return Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
                .matcher(redis.commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    @Test
    void aBatchReadsAndWritesTheRecordOnce() {
        Setup setup = new Setup();
        setup.maxSessions = 256;
        Sessions sessions = setup.on(store.nodeInRealTime(Clock.systemUTC()));
        together(() -> sessions.login(BUSY));

        // A poll reads two keys, and any other script the record alone.
        List<Tokens> latest = together(() -> sessions.login(BUSY));
        assertThat(count("get")).isLessThanOrEqualTo(2 * redis.scriptCalls()).isLessThan(CALLERS / 2);
        assertThat(count("set")).as("the record, and the probe key").isLessThanOrEqualTo(2 * redis.scriptCalls());

        assertThat(together(() -> Setup.check(sessions, latest.get(0)))).containsOnly("ok");
        assertThat(count("get")).isLessThanOrEqualTo(2 * redis.scriptCalls()).isLessThan(CALLERS / 2);

        assertThat(together(() -> sessions.list("busy").size())).containsOnly(256);
        assertThat(count("get")).isLessThanOrEqualTo(2 * redis.scriptCalls()).isLessThan(CALLERS / 2);
        assertThat(latest).allMatch(tokens -> Setup.check(sessions, tokens).equals("ok"));
    }
}
