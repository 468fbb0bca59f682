package dev.guard.session.internal;

import dev.guard.session.SessionEvent;
import dev.guard.session.Tokens;
import java.util.concurrent.CompletableFuture;

/** Is told of each change after it is made: on the calling thread, or on a worker for an asynchronous call. */
@FunctionalInterface
public interface SessionListener {
    void changed(SessionEvent event);

    /** A login has begun, and this is its end. It is told on the calling thread, also for an asynchronous call. */
    default void loginBegan(CompletableFuture<?> login) {}

    /** A login or refresh is about to return these. */
    default void issued(Tokens tokens) {}
}
