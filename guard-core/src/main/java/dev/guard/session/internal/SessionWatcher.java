package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Scheduler;
import dev.guard.internal.support.Workers;
import dev.guard.session.GuardUser;
import dev.guard.session.SessionWatch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells one account's watches that their sessions have ended. It asks the store about each watch every 0.8 seconds, and
 * relies on no message. So it also sees a session that ran out, and it works behind a proxy
 * that has no publish and subscribe. Its thread runs only while there are watches.
 */
final class SessionWatcher {
    private static final Logger log = LoggerFactory.getLogger(SessionWatcher.class);
    private static final int MAX_PER_USER = 256;
    private static final Duration MAX_UNCHECKED = Duration.ofMinutes(1);

    /** Each tick asks about one slice of the watches, so that requests never queue behind all of them. */
    private static final int SLICES = 8;

    private static final Duration TICK = Duration.ofMillis(100);

    private final SessionStore store;
    private final Clock clock;
    private final int maxWatches;
    private final Workers listeners = new Workers("guard-session-watch-listeners");
    private final Scheduler timer = new Scheduler("guard-session-watches", TICK, this::askSlice);

    // This object's lock guards these four.
    private final Map<String, List<Watch>> byUser = new HashMap<>();
    private int count;
    private int nextSlice;
    private int dueSlice;

    /** The store must not wait. */
    SessionWatcher(SessionStore store, Clock clock, int maxWatches) {
        this.store = store;
        this.clock = clock;
        this.maxWatches = maxWatches;
    }

    synchronized SessionWatch watch(GuardUser user, Consumer<Refusal> listener) {
        if (user.sessionId().isEmpty()) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST, "Another framework logged this user in, so there is no session to watch");
        } else if (!RandomIds.isWellFormed(user.sessionId())) {
            return () -> {}; // A test's user has no session that could end.
        } else if (count >= maxWatches) {
            throw tooMany("This node already has max-watches, " + maxWatches);
        } else if (byUser.getOrDefault(user.id(), List.of()).size() >= MAX_PER_USER) {
            throw tooMany("A user has at most " + MAX_PER_USER + " watches on a node");
        }
        timer.runWithin(TICK);
        nextSlice = (nextSlice + 1) % SLICES;
        Watch watch = new Watch(user.id(), user.sessionId(), nextSlice, listener);
        byUser.computeIfAbsent(user.id(), id -> new ArrayList<>(1)).add(watch);
        count++;
        return watch;
    }

    private static GuardException tooMany(String detail) {
        return GuardException.of(Refusal.RATE_LIMITED, detail).withRetryAfter(Duration.ofSeconds(5));
    }

    /** False if it had been removed before. */
    private synchronized boolean remove(Watch watch) {
        List<Watch> watches = byUser.get(watch.userId);
        if (watches == null || !watches.remove(watch)) {
            return false;
        } else if (watches.isEmpty()) {
            byUser.remove(watch.userId);
        }
        count--;
        return true;
    }

    private @Nullable Duration askSlice() {
        takeDueSlice().forEach(Watch::ask);
        synchronized (this) {
            return count > 0 ? TICK : null;
        }
    }

    private synchronized List<Watch> takeDueSlice() {
        dueSlice = (dueSlice + 1) % SLICES;
        return byUser.values().stream()
                .flatMap(List::stream)
                .filter(watch -> watch.slice == dueSlice)
                .toList();
    }

    private final class Watch implements SessionWatch {
        final String userId;
        final int slice;
        private final String sessionId;
        private final Consumer<Refusal> listener;

        /** The last question to the store, until its answer has been dealt with. Only the timer uses this. */
        private CompletableFuture<?> asked = CompletableFuture.completedFuture(null);

        private volatile @Nullable Instant uncheckedSince;

        Watch(String userId, String sessionId, int slice, Consumer<Refusal> listener) {
            this.userId = userId;
            this.sessionId = sessionId;
            this.slice = slice;
            this.listener = listener;
        }

        void ask() {
            if (asked.isDone()) {
                asked = Futures.start(() -> store.peek(userId, sessionId).thenApply(live -> true))
                        .handle((live, failure) -> reasonToEnd(failure))
                        .thenCompose(this::answered);
            }
        }

        /** If too many listeners wait for a thread, the watch stays and is asked about again. */
        private CompletableFuture<Boolean> answered(@Nullable Refusal why) {
            return why == null ? CompletableFuture.completedFuture(false) : listeners.submit(() -> tell(why));
        }

        private @Nullable Refusal reasonToEnd(@Nullable Throwable failure) {
            Instant since = uncheckedSince;
            if (failure == null) {
                uncheckedSince = null;
                return null;
            } else if (Futures.causeOf(failure) instanceof GuardException refusal
                    && refusal.refusal() != Refusal.STORE_UNAVAILABLE) {
                return refusal.refusal();
            } else if (since == null) {
                uncheckedSince = clock.instant();
                return null;
            }
            return clock.instant().isBefore(since.plus(MAX_UNCHECKED)) ? null : Refusal.STORE_UNAVAILABLE;
        }

        private boolean tell(Refusal why) {
            boolean open = remove(this);
            try {
                if (open) {
                    listener.accept(why);
                }
            } catch (RuntimeException | Error failure) {
                log.error("A listener failed on the end of a watched session", failure);
            }
            return open;
        }

        @Override
        public void close() {
            remove(this);
        }
    }
}
