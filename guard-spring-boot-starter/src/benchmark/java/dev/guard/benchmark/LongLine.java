package dev.guard.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.GuardException;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.gate.WaitingRoom;
import dev.guard.spring.gate.internal.TestGates;
import dev.guard.spring.gate.internal.WatchedDataSource;
import dev.guard.testing.ManualClock;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * A waiting room with 100,000 waiters: their memory in Redis, the time of each script by Redis's slow log, and the SQL
 * statements that their calls cause. It goes through the phases in which a script has the most to do. The scripts read
 * a clock that moves two seconds before each round of calls, so that no waiter is late however slow the machine is.
 */
final class LongLine {
    private static final String KEY = "tea";
    private static final int WAITERS = Integer.getInteger("waiters", 100_000);
    private static final int THREADS = Integer.getInteger("callers", 200);
    private static final int LOGGED_SCRIPTS = 200_000;

    private final ManualClock clock = new ManualClock();
    private final Stage stage;
    private final RedisCommands<String, String> redis;
    private final WatchedDataSource database;
    private final Gates gates;
    private final List<String> members = IntStream.range(0, WAITERS)
            .mapToObj(i -> UUID.randomUUID().toString())
            .toList();

    LongLine(Stage stage) {
        this.stage = stage;
        redis = stage.redis.commands();
        database = new WatchedDataSource(stage.bean(DataSource.class));
        gates = TestGates.on(TestStore.on(new PlainTransport(stage.redis)).node(clock), database);
    }

    void print() {
        GateSpec spec = GateSpec.of(KEY, 1).holdTtl(Duration.ofHours(1)).waitingRoom(WaitingRoom.of(WAITERS));
        gates.open(spec.opensAt(clock.instant().plusSeconds(4)));
        callAll(members.subList(0, WAITERS / 2));
        redis.flushall();
        gates.reset(spec.opensAt(clock.instant().plusSeconds(4)));

        System.out.printf(
                "| Phase | Calls | Takes (s) | Median script (ms) | p99 | Slowest | Over 5 ms | SQL statements |%n|---|--:|--:|--:|--:|--:|--:|--:|%n");
        double before = stage.info("used_memory");
        measure("Joining before the opening", () -> callAll(members));
        double bytes = (stage.info("used_memory") - before) / WAITERS;
        assertThat(gates.status(KEY).waiting()).isEqualTo(WAITERS);

        measure("Polling after it", () -> callAll(members));
        gates.restock(KEY, WAITERS / 5);
        measure("Offering a token to one in five", () -> callAll(members));
        measure("Dropping all but one in fifty", this::pollUntilTheRestIsDropped);
        assertThat(gates.status(KEY).waiting()).isLessThanOrEqualTo(WAITERS / 50);
        System.out.printf(Locale.ROOT, "%n%,d waiters take %.0f bytes each.%n", WAITERS, bytes);
    }

    private long pollUntilTheRestIsDropped() {
        gates.restock(KEY, WAITERS / 10);
        long calls = 0;
        List<String> staying = members.subList(0, WAITERS / 50);
        for (int round = 0; round < 35; round++) {
            calls += callAll(staying);
        }
        return calls;
    }

    private long callAll(List<String> callers) {
        clock.advance(Duration.ofSeconds(2));
        AtomicLong unexpected = new AtomicLong();
        Race.of(THREADS, thread -> {
            for (int i = thread; i < callers.size(); i += THREADS) {
                try {
                    gates.acquire(KEY, callers.get(i), 1);
                } catch (GuardException refusal) {
                    unexpected.addAndGet(refusal.status() == 429 ? 0 : 1);
                }
            }
            return thread;
        });
        assertThat(unexpected).hasValue(0);
        return callers.size();
    }

    /** The log leaves out scripts under 0.2 ms, since it would otherwise also take in each command that they run. */
    private void measure(String phase, LongSupplier work) {
        redis.configSet("slowlog-log-slower-than", "200");
        redis.configSet("slowlog-max-len", Integer.toString(LOGGED_SCRIPTS));
        redis.slowlogReset();
        database.forget();
        long start = System.nanoTime();
        long calls = work.getAsLong();
        double seconds = (System.nanoTime() - start) / 1e9;
        long[] micros = redis.slowlogGet(LOGGED_SCRIPTS).stream()
                .map(entry -> (List<?>) entry)
                .filter(entry -> ((List<?>) entry.get(3))
                        .get(0)
                        .toString()
                        .toUpperCase(Locale.ROOT)
                        .startsWith("EVAL"))
                .mapToLong(entry -> (Long) entry.get(2))
                .sorted()
                .toArray();
        redis.slowlogReset();
        System.out.printf(
                Locale.ROOT,
                "| %s | %,d | %.1f | %.1f | %.1f | %.1f | %,d of %,d | %,d |%n",
                phase,
                calls,
                seconds,
                micros[micros.length / 2] / 1e3,
                micros[micros.length * 99 / 100] / 1e3,
                micros[micros.length - 1] / 1e3,
                Arrays.stream(micros).filter(time -> time > 5000).count(),
                micros.length,
                database.count(""));
    }
}
