package dev.guard.internal.redis;

import dev.guard.GuardException;
import dev.guard.internal.redis.Breaker.State;
import dev.guard.internal.support.OverloadException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** Ends calls that have no reply, each as an outage, an overload or a bug, and tells the {@link Watchdog}. */
final class CallFailures {
    private final Watchdog watchdog;
    private final Duration timeout;

    CallFailures(Watchdog watchdog, Duration timeout) {
        this.watchdog = watchdog;
        this.timeout = timeout;
    }

    /** For a call that was put together while Redis still counted as one server. Its retry is grouped anew. */
    static GuardException keysApart(Script script) {
        return GuardException.unavailable(
                new OverloadException("the keys of " + script.name() + " may be on different shards"));
    }

    /** Only Redis's silence is an outage. While it answers other calls, this one was lost in a backlog. */
    void timedOut(Call call) {
        Breaker breaker = watchdog.shardOfKey(call.keys.get(0)).breaker();
        State state = breaker.state();
        if (breaker.isSilent() || state == State.DOWN || state == State.PARTLY_DOWN) {
            refuse(call, new TimeoutException("no answer within " + timeout.toMillis() + " ms"));
        } else {
            shed(call);
        }
    }

    void shed(Call call) {
        refuse(call, new OverloadException("this node has more calls than it can finish within guard.redis.timeout"));
    }

    void failed(Script script, List<Call> calls, Throwable failure) {
        RedisError error = RedisError.of(failure);
        for (Call call : calls) {
            if (error == RedisError.NO_ANSWER) {
                timedOut(call);
            } else if (error == RedisError.REJECTED || error == RedisError.CROSS_SLOT) {
                watchdog.suspect(call.keys.get(0), null);
                call.fail(new IllegalStateException(
                        "Redis could not run " + script.name() + ": " + RedisError.describe(failure)));
            } else {
                refuse(call, failure);
            }
        }
    }

    private void refuse(Call call, Throwable cause) {
        if (!call.hasEnded()) {
            watchdog.suspect(call.keys.get(0), cause);
            call.fail(GuardException.unavailable(cause));
        }
    }
}
