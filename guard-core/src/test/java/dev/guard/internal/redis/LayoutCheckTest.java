package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.PlainTransport;
import dev.guard.testing.RedisServer;
import io.lettuce.core.cluster.SlotHash;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Real servers behind a transport that routes a script by its first key, and whose shards change without an outage. */
class LayoutCheckTest {
    @AutoClose
    private static final RedisServer server = RedisServer.start();

    @AutoClose
    private static final PlainTransport first = new PlainTransport(RedisServer.shared());

    @AutoClose
    private static final PlainTransport second = new PlainTransport(server);

    private volatile List<RedisTransport> shards = List.of(first);
    private final RedisTransport proxy = (script, withSource, keys, args) ->
            shards.get(SlotHash.getSlot(keys[0]) % shards.size()).eval(script, withSource, keys, args);
    private final KeyGroups groups = new KeyGroups(proxy, "layout:", Sharded.AUTO);
    private final Breaker breaker = new Breaker(1, new PauseDetector(1));
    private final LayoutCheck check = new LayoutCheck(
            new Probes(new BatchSender(proxy), groups, key -> new Shard("#0", breaker, new RedisClock())),
            groups,
            Sharded.AUTO);

    private boolean isDueIn(int seconds) {
        return check.isDue(breaker, System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds));
    }

    @Test
    void aShardThatIsAddedIsFoundWithinAMinuteOfUseAndNeverForgotten() throws InterruptedException {
        assertThat(check.run()).isEmpty();
        assertThat(groups.isOneServer()).isTrue();
        assertThat(isDueIn(61)).as("on an idle node").isFalse();
        breaker.answered();
        assertThat(List.of(isDueIn(10), isDueIn(61))).containsExactly(false, true);

        shards = List.of(first, second);
        assertThat(check.run()).contains(LayoutCheck.NOT_ONE_SERVER);

        shards = List.of(first);
        check.run();
        assertThat(groups.isOneServer()).isFalse();
    }

    @Test
    void aTestThatAShardFailsKeepsKeysApartAndIsSoonRepeated() throws InterruptedException {
        shards = List.of(
                first,
                (script, withSource, keys, args) ->
                        CompletableFuture.failedFuture(new RuntimeException("ERR Connection refused")));

        assertThat(check.run()).isEmpty();

        breaker.answered();
        assertThat(groups.isOneServer()).isFalse();
        assertThat(isDueIn(3)).isTrue();
    }
}
