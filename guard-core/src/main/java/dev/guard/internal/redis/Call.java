package dev.guard.internal.redis;

import dev.guard.internal.support.Observer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One run of a script that a caller has asked for. It ends once: with Redis's reply, a failure, or its deadline. */
final class Call {
    final List<String> keys;
    final List<String> args;
    final @Nullable Shortcut shortcut;
    /** Both times are on the {@link System#nanoTime} scale. */
    final long start = System.nanoTime();

    final long deadline;

    final CompletableFuture<Reply> result = new CompletableFuture<>();

    /** Only {@link StrayCalls} uses this, under its lock. */
    @Nullable
    Call nextStray;

    private final Observer observer;
    private final AtomicBoolean ended = new AtomicBoolean();

    Call(List<String> keys, List<String> args, long timeoutNanos, Observer observer) {
        this(keys, args, null, timeoutNanos, observer);
    }

    Call(List<String> keys, List<String> args, @Nullable Shortcut shortcut, long timeoutNanos, Observer observer) {
        this.shortcut = shortcut;
        this.keys = keys;
        this.args = args;
        this.deadline = start + timeoutNanos;
        this.observer = observer;
    }

    boolean isSameAs(Call other) {
        return keys.equals(other.keys) && args.equals(other.args);
    }

    boolean isOverdue(long now) {
        return deadline - now <= 0;
    }

    boolean hasEnded() {
        return ended.get();
    }

    void succeed(Reply reply) {
        end(reply, null);
    }

    void fail(RuntimeException failure) {
        end(null, failure);
    }

    /** The observer is told first, so that a caller finds its call counted. */
    private void end(@Nullable Reply reply, @Nullable RuntimeException failure) {
        if (!ended.compareAndSet(false, true)) {
            return;
        }
        try {
            observer.storeCalled("redis", System.nanoTime() - start, failure != null);
            if (failure == null) {
                result.complete(reply);
            } else {
                result.completeExceptionally(failure);
            }
        } catch (Throwable unexpected) {
            // This thread serves other calls too, so the failure goes to this call's caller.
            result.completeExceptionally(unexpected);
        } finally {
            if (!result.isDone()) {
                ended.set(false); // There was no memory even for that, so the call is still to be ended.
            }
        }
    }
}
