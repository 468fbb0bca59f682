package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.support.Observer;
import dev.guard.internal.support.OverloadException;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Calls that no thread waits for, and that Redis never answers. */
class DeadlineTest {
    private static final Script LOST = Script.around("lost", "function run() return {} end");

    @AutoClose
    private final PlainTransport redis = new PlainTransport(RedisServer.shared());

    private RedisScriptRunner runner(Duration timeout) {
        RedisTransport losing = (script, withSource, keys, args) ->
                script == LOST ? new CompletableFuture<>() : redis.eval(script, withSource, keys, args);
        return new RedisScriptRunner(losing, "guard:", timeout, Sharded.AUTO, Observer.NONE);
    }

    /** More than are sent at once, so that some are in flight and some in the queue. */
    private static List<CompletableFuture<Reply>> submitSeveral(ScriptRunner runner) {
        return Stream.generate(() -> runner.submit(LOST, List.of("guard:a"), List.of()))
                .limit(10)
                .toList();
    }

    private static void assertRefused(List<CompletableFuture<Reply>> calls) {
        assertThat(calls)
                .map(call ->
                        call.handle((reply, failure) -> failure.getMessage()).getNow("waiting"))
                .containsOnly("store_unavailable");
    }

    @Test
    void theyAreRefusedAtTheirDeadlineAndNoSooner() {
        Duration timeout = Duration.ofMillis(300);
        try (RedisScriptRunner runner = runner(timeout)) {
            long start = System.nanoTime();
            List<CompletableFuture<Reply>> calls = submitSeveral(runner);
            CompletableFuture<Long> firstEnd = calls.get(0).handle((reply, failure) -> System.nanoTime());

            await().untilAsserted(() -> assertRefused(calls));

            assertThat(firstEnd.join() - start).isGreaterThanOrEqualTo(timeout.toNanos());
        }
    }

    /** A stage that blocks the timer's thread stands in for a garbage collection. */
    @Test
    void aPauseOfThisNodeIsNotTakenForRedissSilence() {
        try (RedisScriptRunner runner = runner(Duration.ofSeconds(1))) {
            CompletableFuture<Throwable> beforePause = runner.submit(LOST, List.of("guard:a"), List.of())
                    .handle((reply, failure) -> {
                        new CompletableFuture<>()
                                .completeOnTimeout(null, 700, TimeUnit.MILLISECONDS)
                                .join();
                        return failure.getCause();
                    });
            new CompletableFuture<>()
                    .completeOnTimeout(null, 300, TimeUnit.MILLISECONDS)
                    .join();
            CompletableFuture<Throwable> duringPause =
                    runner.submit(LOST, List.of("guard:a"), List.of()).handle((reply, failure) -> failure.getCause());

            assertThat(duringPause.join()).isInstanceOf(OverloadException.class);
            assertThat(beforePause.join()).isInstanceOf(TimeoutException.class);
        }
    }

    @Test
    void submittingDoesNotWaitAndClosingRefusesThem() {
        RedisScriptRunner runner = runner(Duration.ofMinutes(1));
        List<CompletableFuture<Reply>> calls = submitSeveral(runner);
        assertThat(calls).noneMatch(CompletableFuture::isDone);

        runner.close();

        assertRefused(calls);
    }
}
