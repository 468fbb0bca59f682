package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RedisScriptRunnerTest {
    private static final Script ECHO = Script.around("echo", """
            function run(keys, args)
              if args[1] == 'raise' then error('asked to') end
              if args[1] == 'misuse' then redis.call('INCRBY', keys[1], 'many') end
              return { #keys, now, unpack(args) }
            end""");

    @AutoClose
    private final TestStore store = TestStore.redis();

    private final ManualClock clock = new ManualClock();
    private final ScriptRunner runner = store.node(clock).redis().orElseThrow();

    private Reply echo(String... args) {
        return runner.run(ECHO, List.of(store.keyPrefix() + "a", store.keyPrefix() + "b"), List.of(args));
    }

    @Test
    void textComesBackUnchanged() {
        Reply reply = echo("张三\n{}", "", "9007199254740993");

        assertThat(reply.number(0)).isEqualTo(2);
        assertThat(reply.text(2)).isEqualTo("张三\n{}");
        assertThat(reply.text(3)).isEmpty();
        assertThat(reply.number(4)).isEqualTo(9007199254740993L);
    }

    @Test
    void aCallWorksAfterRedissClockJumps() {
        echo();
        clock.advance(Duration.ofHours(1));

        assertThat(echo().number(1)).isEqualTo(clock.millis());
    }

    @Test
    void aCallWorksAfterScriptFlush() {
        echo();
        RedisServer.shared().commands().scriptFlush();

        assertThat(echo("again").text(2)).isEqualTo("again");
    }

    @Test
    void aScriptErrorIsLoudAndNeverAnOutage() {
        for (int i = 0; i < 10; i++) {
            assertThatThrownBy(() -> echo("misuse"))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("echo", "not an integer");
        }
        assertThat(echo("fine").text(2)).isEqualTo("fine");
    }

    @Test
    void callsThatRepeatOrDifferInShapeEachGetTheirOwnArguments() {
        Race.of(48, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 100; i++) {
                List<String> keys = Collections.nCopies(1 + random.nextInt(2), store.keyPrefix());
                List<String> args = Collections.nCopies(random.nextInt(3), random.nextBoolean() ? "a" : "b");

                Reply reply = runner.run(ECHO, keys, args);

                assertThat(reply.number(0)).isEqualTo(keys.size());
                assertThat(IntStream.range(2, reply.size()).mapToObj(reply::text))
                        .containsExactlyElementsOf(args);
            }
            return thread;
        });
    }

    @Test
    void oneCallersFailureOrInterruptionHarmsNoOther() {
        List<Boolean> stillInterrupted = Race.of(48, thread -> {
            if (thread % 3 == 1) {
                Thread.currentThread().interrupt();
            }
            for (int i = 0; i < 100; i++) {
                if (thread % 3 == 0) {
                    assertThatThrownBy(() -> echo("raise")).hasMessageContaining("asked to");
                } else {
                    assertThat(echo(thread + ":" + i).text(2)).isEqualTo(thread + ":" + i);
                }
            }
            return Thread.interrupted();
        });

        assertThat(stillInterrupted).filteredOn(interrupted -> interrupted).hasSize(16);
    }
}
