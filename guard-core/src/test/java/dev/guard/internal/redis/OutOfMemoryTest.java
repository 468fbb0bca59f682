package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.internal.support.Observer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client here is a stand-in, since what a real one does without memory is not Guard's to promise. */
class OutOfMemoryTest {
    private static final Script CALL = Script.around("call", "function run() return {} end");

    /** What every probe takes for a healthy single server. */
    private static List<Object> answer() {
        return List.of(System.currentTimeMillis(), 1L, 1L);
    }

    private static RedisScriptRunner runner(RedisTransport transport, Duration timeout) {
        return new RedisScriptRunner(transport, "guard:", timeout, Sharded.AUTO, Observer.NONE);
    }

    private static List<CompletableFuture<Reply>> submit(ScriptRunner runner, int calls) {
        return Stream.generate(() -> runner.submit(CALL, List.of("guard:a"), List.of()))
                .limit(calls)
                .toList();
    }

    @Test
    void deadlinesHoldAndTheWatchdogRunsOnANodeWhoseHeapWasFull(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process node = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx24m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FullNode.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(node.waitFor(2, TimeUnit.MINUTES)).isTrue();
            assertThat(node.exitValue()).as(Files.readString(output)).isZero();
        } finally {
            node.destroyForcibly();
        }
    }

    @Test
    void anErrorWhileTheNextBatchIsSentLeavesNoCallerOfTheLastOneWaiting() {
        var sent = new ConcurrentLinkedQueue<CompletableFuture<List<Object>>>();
        AtomicBoolean failing = new AtomicBoolean();
        RedisTransport transport = (script, withSource, keys, args) -> {
            if (script != CALL) {
                return CompletableFuture.completedFuture(answer());
            } else if (failing.get()) {
                throw new OutOfMemoryError("on purpose");
            }
            CompletableFuture<List<Object>> reply = new CompletableFuture<>();
            sent.add(reply);
            return reply;
        };
        try (RedisScriptRunner runner = runner(transport, Duration.ofSeconds(1))) {
            List<CompletableFuture<Reply>> calls = submit(runner, 3);

            failing.set(true);
            sent.forEach(reply -> reply.complete(answer()));

            await().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
        }
    }

    /** Runs in a JVM of its own. */
    static final class FullNode {
        private static volatile boolean frozen;
        private static Object @Nullable [] ballast;

        private FullNode() {}

        public static void main(String[] arguments) throws InterruptedException {
            RedisTransport transport = (script, withSource, keys, args) ->
                    frozen || script == CALL ? new CompletableFuture<>() : CompletableFuture.completedFuture(answer());
            try (RedisScriptRunner runner = runner(transport, Duration.ofMillis(300))) {
                goThroughAnOutage(runner); // A class that is first used without memory can never be used.

                List<CompletableFuture<Reply>> waiting = submit(runner, 10);
                holdAllMemory();

                awaitRefusal(waiting);
                goThroughAnOutage(runner);
            }
        }

        private static void goThroughAnOutage(RedisScriptRunner runner) {
            frozen = true;
            awaitRefusal(submit(runner, 10));
            await().until(() -> runner.problem().isPresent());
            frozen = false;
            await().until(() -> runner.problem().isEmpty());
        }

        private static void awaitRefusal(List<CompletableFuture<Reply>> calls) {
            await().until(() -> calls.stream().allMatch(CompletableFuture::isCompletedExceptionally));
        }

        /** For longer than the calls' timeout and the watchdog's pause. */
        private static void holdAllMemory() throws InterruptedException {
            Thread.sleep(1);
            for (int round = 0; round < 10; round++) {
                for (int size = 1 << 15; size > 0; size /= 8) {
                    try {
                        while (true) {
                            Object[] more = new Object[size];
                            more[0] = ballast;
                            ballast = more;
                        }
                    } catch (OutOfMemoryError expected) {
                        // Smaller pieces fill the rest.
                    }
                }
                Thread.sleep(50);
            }
            ballast = null;
        }
    }
}
