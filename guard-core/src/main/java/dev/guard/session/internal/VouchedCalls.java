package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.redis.WaitingRunner;
import dev.guard.internal.support.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Makes calls on users' records, and gives only the replies that {@link Recovery} vouches for. Otherwise the answer is 503. */
final class VouchedCalls {
    private final Recovery recovery;
    private final boolean waits;

    VouchedCalls(ScriptRunner redis, Recovery recovery) {
        this.recovery = recovery;
        this.waits = redis instanceof WaitingRunner;
    }

    /** A read is made once more if a replay has overtaken it. {@link Recovery#vouchesFor} explains {@code existedAt}. */
    CompletableFuture<Reply> read(
            String key, Supplier<CompletableFuture<Reply>> call, ToLongFunction<Reply> existedAt) {
        return vouched(key, call, existedAt, doubtful -> vouched(key, call, existedAt, VouchedCalls::refuse));
    }

    /** @param ifInDoubt what to do about a change that was made before a replay that has ended since */
    CompletableFuture<Reply> change(
            String key,
            Supplier<CompletableFuture<Reply>> call,
            ToLongFunction<Reply> existedAt,
            Function<Reply, CompletableFuture<Reply>> ifInDoubt) {
        return recovery.isUnderWay() ? unavailable() : vouched(key, call, existedAt, ifInDoubt);
    }

    private CompletableFuture<Reply> vouched(
            String key,
            Supplier<CompletableFuture<Reply>> call,
            ToLongFunction<Reply> existedAt,
            Function<Reply, CompletableFuture<Reply>> ifInDoubt) {
        long sentAt = System.nanoTime();
        return call.get().thenCompose(reply -> {
            if (recovery.vouchesFor(reply, sentAt, existedAt.applyAsLong(reply))) {
                return CompletableFuture.completedFuture(reply);
            }
            return waitedFor(recovery.vouchesAfterPoll(key, reply, sentAt))
                    .thenCompose(isSure -> isSure ? CompletableFuture.completedFuture(reply) : ifInDoubt.apply(reply));
        });
    }

    /** For a blocking caller it waits here, so that the later stages run on that caller's thread. */
    <T> CompletableFuture<T> waitedFor(CompletableFuture<T> future) {
        return waits ? Futures.start(() -> CompletableFuture.completedFuture(ScriptRunner.await(future))) : future;
    }

    static CompletableFuture<Reply> refuse(Reply doubtful) {
        return unavailable();
    }

    private static CompletableFuture<Reply> unavailable() {
        return CompletableFuture.failedFuture(GuardException.unavailable(null));
    }
}
