package dev.guard.session.internal;

import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Workers;
import dev.guard.session.SessionEvent;
import dev.guard.session.Tokens;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener of changes that have been made. A listener's failure must not hide such a change from the caller. */
final class Announcer {
    private static final Logger log = LoggerFactory.getLogger(StoredSessions.class);

    private final SessionListener listener;
    private final @Nullable Workers workers;

    /** @param workers where the listener runs, since it may block; null for the calling thread */
    Announcer(SessionListener listener, @Nullable Workers workers) {
        this.listener = listener;
        this.workers = workers;
    }

    /** Gives the result once the listener has heard the events, and has seen the result if that is new tokens. */
    <T> CompletableFuture<T> announce(List<SessionEvent> events, T result) {
        Supplier<T> tell = () -> {
            events.forEach(this::publish);
            if (result instanceof Tokens tokens) {
                listener.issued(tokens);
            }
            return result;
        };
        if (workers == null || (events.isEmpty() && !(result instanceof Tokens))) {
            return CompletableFuture.completedFuture(tell.get());
        }
        return Futures.onRefusal(workers.submit(tell), queueFull -> {
            if (!events.isEmpty()) {
                log.error(
                        "The listeners are too far behind, so a {} event is lost",
                        events.get(0).type());
            }
            return result;
        });
    }

    CompletableFuture<Tokens> loginBegan(CompletableFuture<Tokens> login) {
        listener.loginBegan(login);
        return login;
    }

    private void publish(SessionEvent event) {
        try {
            listener.changed(event);
        } catch (RuntimeException failure) {
            log.error("A listener failed on a {} event", event.type(), failure);
        }
    }
}
