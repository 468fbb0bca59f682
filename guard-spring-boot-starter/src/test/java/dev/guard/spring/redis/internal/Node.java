package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.RedisScriptRunner;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Setup;
import dev.guard.session.Tokens;
import dev.guard.testing.Race;
import java.time.Clock;

/** Sessions and limits on one runner, with their default settings. */
record Node(RedisScriptRunner runner, Backend backend, Sessions sessions, TokenBuckets buckets)
        implements AutoCloseable {
    Node(RedisScriptRunner runner) {
        this(runner, Backend.redis(runner, "guard:", Clock.systemUTC(), Observer.NONE));
    }

    private Node(RedisScriptRunner runner, Backend backend) {
        this(runner, backend, new Setup().on(backend), new Limiter(backend));
    }

    Tokens login(Object user) {
        return sessions.login(Login.of(user.toString()));
    }

    /** {@code "ok"}, or the code of the refusal. */
    String check(Tokens tokens) {
        return Race.outcome(() -> sessions.authenticate(tokens.accessToken()));
    }

    String take(String key, Limit limit) {
        return Race.outcome(() -> buckets.tryAcquire(key, limit).orThrow());
    }

    /** Stops the node's polls. The runner stays open. */
    @Override
    public void close() {
        backend.close();
    }
}
