package dev.guard.internal.redis;

import dev.guard.internal.redis.ValueReader.Values;
import dev.guard.internal.support.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends a batch, sends it again where Redis ran none of it, and ends each of its calls. */
final class BatchRunner {
    /** Calls that may share a batch: one script, and one of the {@link KeyGroups}. All of them have a {@link Shortcut}, or none. */
    record Route(Script script, Object group, boolean hasShortcuts) {
        Route withoutShortcuts() {
            return new Route(script, group, false);
        }

        int slot() {
            return group instanceof Integer slot ? slot : 0;
        }
    }

    /** A slot usually moves within this time. A longer wait would let a stuck slot's callers take all of a node's threads. */
    private static final Duration MAX_MIGRATION_WAIT = Duration.ofMillis(100);

    private static final Duration MIGRATION_PAUSE = Duration.ofMillis(20);

    private final BatchSender sender;
    private final ValueReader reader;
    private final KeyGroups groups;
    private final Watchdog watchdog;
    private final CallFailures failures;
    private final StrayCalls strays;

    BatchRunner(
            BatchSender sender,
            ValueReader reader,
            KeyGroups groups,
            Watchdog watchdog,
            CallFailures failures,
            StrayCalls strays) {
        this.strays = strays;
        this.sender = sender;
        this.reader = reader;
        this.groups = groups;
        this.watchdog = watchdog;
        this.failures = failures;
    }

    /** Does not block. {@code onCompleted} runs once, when Redis has no more of these calls to answer. */
    void send(Route route, List<Call> calls, Runnable onCompleted) {
        if (route.group() == KeyGroups.ALL && !groups.isOneServer()) {
            sendByGroup(route.script(), calls, onCompleted);
            return;
        }
        Shard shard = watchdog.shardOf(route.slot());
        long notAfter = shard.clock().millisAt(earliestDeadline(calls));
        // Asking a server for its id takes it several microseconds, so the connection stands for the server where it
        // can.
        Script named = groups.mayChangeUnseen() ? route.script().named() : null;
        CompletableFuture<Values> read =
                route.hasShortcuts() ? reader.read(calls, shard, named != null, notAfter) : null;
        if (read != null) {
            whenAnswered(read, calls, (values, failure) -> {
                if (failure == null) {
                    shard.breaker().answered();
                    takeShortcuts(route, calls, values, onCompleted);
                } else if (RedisError.of(failure) == RedisError.NO_ANSWER) {
                    failed(route, calls, failure, onCompleted);
                } else {
                    // Only the script's own failure tells an outage from a command that the server lacks.
                    send(route.withoutShortcuts(), calls, onCompleted);
                }
            });
            return;
        }
        String probeKey = groups.probeKeyBeside(calls.get(0).keys.get(0));
        long sentAt = System.nanoTime();
        Script script = named == null ? route.script() : named;
        whenAnswered(sender.send(script, probeKey, calls, notAfter), calls, (replies, failure) -> {
            if (failure != null) {
                failed(route, calls, failure, onCompleted);
                return;
            }
            long now = Reply.numberOf(replies.get(0));
            shard.clock().set(now, sentAt);
            if (replies.size() == 1) {
                skipped(route, calls, onCompleted);
                return;
            }
            shard.breaker().answered();
            // The next batch goes first, so that Redis works while these callers wake.
            onCompleted.run();
            answer(script, calls, replies, now, named == null ? shard.name() : BatchSender.serverIn(replies));
        });
    }

    /** A batch leaves its batcher before its calls end, so after an error nothing else would end them. */
    private <T> void whenAnswered(CompletableFuture<T> answer, List<Call> calls, BiConsumer<T, Throwable> step) {
        var unused = answer.whenComplete((value, failure) -> {
            try {
                step.accept(value, failure);
            } catch (Throwable unexpected) {
                strays.addAll(calls);
            }
        });
    }

    private void takeShortcuts(Route route, List<Call> calls, Values values, Runnable onCompleted) {
        @Nullable Reply[] replies = new Reply[calls.size()];
        List<Call> unanswered = new ArrayList<>();
        for (int i = 0; i < replies.length; i++) {
            replies[i] = values.replyTo(calls.get(i));
            if (replies[i] == null) {
                unanswered.add(calls.get(i));
            }
        }
        if (unanswered.isEmpty()) {
            onCompleted.run();
        } else {
            send(route.withoutShortcuts(), unanswered, onCompleted);
        }
        for (int i = 0; i < replies.length; i++) {
            Reply reply = replies[i];
            if (reply != null) {
                calls.get(i).succeed(reply);
            }
        }
    }

    private static long earliestDeadline(List<Call> calls) {
        long earliest = calls.get(0).deadline;
        for (Call call : calls) {
            earliest = call.deadline - earliest < 0 ? call.deadline : earliest;
        }
        return earliest;
    }

    private void answer(Script script, List<Call> calls, List<Object> replies, long now, String server) {
        int next = 1;
        for (Call call : calls) {
            Object head = replies.get(next++);
            if (head instanceof Number length) {
                call.succeed(new Reply(replies.subList(next, next + length.intValue()), now, server));
                next += length.intValue();
            } else {
                failures.failed(script, List.of(call), new ScriptException(Reply.textOf(head)));
            }
        }
    }

    /** Redis ran none of the batch: its oldest caller's time was up, or Redis's clock is ahead of what this node knew. */
    private void skipped(Route route, List<Call> calls, Runnable onCompleted) {
        long now = System.nanoTime();
        List<Call> inTime = calls.stream().filter(call -> !call.isOverdue(now)).toList();
        if (inTime.isEmpty()) {
            // This does not count as an answer: a Redis that is always too late is as good as silent.
            onCompleted.run();
        } else {
            watchdog.shardOf(route.slot()).breaker().answered();
            send(route, inTime, onCompleted);
        }
        calls.stream().filter(call -> call.isOverdue(now) && !call.hasEnded()).forEach(failures::timedOut);
    }

    private void failed(Route route, List<Call> calls, Throwable failure, Runnable onCompleted) {
        RedisError error = RedisError.of(failure);
        if (error == RedisError.MIGRATING) {
            awaitMigration(route, calls, failure, onCompleted);
        } else if (error == RedisError.CROSS_SLOT && route.group() == KeyGroups.ALL) {
            if (groups.foundProxy()) {
                LayoutCheck.NOT_ONE_SERVER.log();
            }
            sendByGroup(route.script(), calls, onCompleted);
        } else {
            failures.failed(route.script(), calls, failure);
            onCompleted.run();
        }
    }

    private void awaitMigration(Route route, List<Call> calls, Throwable failure, Runnable onCompleted) {
        watchdog.shardOf(route.slot()).breaker().answered();
        long retryAt = System.nanoTime() + MIGRATION_PAUSE.toNanos();
        Map<Boolean, List<Call>> canWait = calls.stream()
                .collect(Collectors.partitioningBy(
                        call -> retryAt - call.start < MAX_MIGRATION_WAIT.toNanos() && !call.isOverdue(retryAt)));
        List<Call> waiting = canWait.getOrDefault(true, List.of());
        failures.failed(route.script(), canWait.getOrDefault(false, List.of()), failure);
        if (waiting.isEmpty()) {
            onCompleted.run();
        } else {
            Scheduler.after(MIGRATION_PAUSE, () -> send(route, waiting, onCompleted));
        }
    }

    /** For a batch that was formed while Redis counted as one server. */
    private void sendByGroup(Script script, List<Call> calls, Runnable onCompleted) {
        Map<Object, List<Call>> byGroup = new HashMap<>();
        for (Call call : calls) {
            if (groups.areTogether(call.keys)) {
                byGroup.computeIfAbsent(groups.groupOf(call.keys.get(0)), group -> new ArrayList<>())
                        .add(call);
            } else {
                call.fail(CallFailures.keysApart(script));
            }
        }
        AtomicInteger open = new AtomicInteger(byGroup.size() + 1);
        Runnable countDown = () -> {
            if (open.decrementAndGet() == 0) {
                onCompleted.run();
            }
        };
        byGroup.forEach((group, part) -> send(new Route(script, group, false), part, countDown));
        countDown.run();
    }
}
