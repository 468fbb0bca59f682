package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Scheduler;
import dev.guard.session.GuardUser;
import dev.guard.session.SessionWatch;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells one account's watches that their sessions have ended. It asks the store about each watched session every 0.8
 * seconds, however many watches it has, and relies on no message. So it also sees a session that ran out, and it works
 * behind a proxy that has no publish and subscribe. Its thread runs only while there are watches.
 */
public final class SessionWatcher {
    private static final Logger log = LoggerFactory.getLogger(SessionWatcher.class);
    private static final int MAX_PER_USER = 256;
    private static final Duration MAX_UNCHECKED = Duration.ofMinutes(1);

    /** Each tick asks about one slice of the sessions, so that requests never queue behind all of them. */
    private static final int SLICES = 40;

    private static final Duration TICK = Duration.ofMillis(20);

    private final SessionStore store;
    private final Clock clock;
    private final int maxWatches;
    private final Executor listeners = new ElasticWorkers("guard-session-watch-listeners");
    private final Scheduler timer = new Scheduler("guard-session-watches", TICK, this::askDueSlices);

    // This object's lock guards the rest. Each user's watches are listed oldest first.
    private final Map<String, List<Watch>> byUser = new HashMap<>();
    private final List<Set<WatchedSession>> slices =
            Stream.<Set<WatchedSession>>generate(HashSet::new).limit(SLICES).toList();
    private int applicationWatches;
    private int nextSlice;
    private long lastTick = tickNow();

    /** The store must not wait. */
    SessionWatcher(SessionStore store, Clock clock, int maxWatches) {
        this.store = store;
        this.clock = clock;
        this.maxWatches = maxWatches;
    }

    /** False for a test's user, and for one whom another framework logged in. */
    public static boolean hasSession(GuardUser user) {
        return RandomIds.isWellFormed(user.sessionId());
    }

    SessionWatch watch(GuardUser user, Consumer<Refusal> listener) {
        if (user.sessionId().isEmpty()) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST, "Another framework logged this user in, so there is no session to watch");
        }
        return add(user, listener, false);
    }

    /**
     * Guard's own watch for an open stream. It is never refused, since the server's limit on connections bounds these. A
     * user's streams have a cap of their own, so a stream that the application watches too is not counted twice.
     */
    SessionWatch watchStream(GuardUser user, Consumer<Refusal> listener) {
        return add(user, listener, true);
    }

    private synchronized SessionWatch add(GuardUser user, Consumer<Refusal> listener, boolean forStream) {
        if (!hasSession(user)) {
            return () -> {};
        }
        List<Watch> alike = watchesOf(user.id())
                .filter(watch -> watch.forStream == forStream)
                .toList();
        if (alike.size() >= MAX_PER_USER) {
            alike.get(0).end(Refusal.RATE_LIMITED);
        } else if (!forStream && applicationWatches >= maxWatches) {
            throw GuardException.of(Refusal.RATE_LIMITED, "This node already has max-watches, " + maxWatches)
                    .withRetryAfter(Duration.ofSeconds(5));
        }
        timer.runWithin(TICK);
        WatchedSession session = watchesOf(user.id())
                .map(watch -> watch.session)
                .filter(watched -> watched.id.equals(user.sessionId()))
                .findAny()
                .orElseGet(() -> new WatchedSession(user, slices.get(Math.floorMod(nextSlice++, SLICES))));
        Watch watch = new Watch(session, listener, forStream);
        byUser.computeIfAbsent(user.id(), id -> new ArrayList<>(1)).add(watch);
        session.slice.add(session);
        applicationWatches += forStream ? 0 : 1;
        return watch;
    }

    private Stream<Watch> watchesOf(String userId) {
        return byUser.getOrDefault(userId, List.of()).stream();
    }

    private synchronized void remove(Watch watch) {
        WatchedSession session = watch.session;
        List<Watch> watches = byUser.get(session.userId);
        if (watches == null || !watches.remove(watch)) {
            return;
        }
        applicationWatches -= watch.forStream ? 0 : 1;
        if (watches.stream().noneMatch(other -> other.session == session)) {
            session.slice.remove(session);
        }
        if (watches.isEmpty()) {
            byUser.remove(session.userId);
        }
    }

    private synchronized void end(WatchedSession session, Refusal why) {
        watchesOf(session.userId)
                .filter(watch -> watch.session == session)
                .toList()
                .forEach(watch -> watch.end(why));
    }

    private @Nullable Duration askDueSlices() {
        takeDueSlices().forEach(WatchedSession::ask);
        synchronized (this) {
            return byUser.isEmpty() ? null : TICK;
        }
    }

    /** A tick that comes late catches up, so that a busy node takes no longer over a round. */
    private synchronized List<WatchedSession> takeDueSlices() {
        List<WatchedSession> due = new ArrayList<>();
        long now = tickNow();
        for (long tick = Math.max(lastTick, now - SLICES) + 1; tick <= now; tick++) {
            due.addAll(slices.get(Math.floorMod(tick, SLICES)));
        }
        lastTick = now;
        return due;
    }

    private static long tickNow() {
        return Math.floorDiv(System.nanoTime(), TICK.toNanos());
    }

    private final class WatchedSession {
        final String userId;
        final String id;
        final Set<WatchedSession> slice;

        /** The last question to the store, until its answer has been dealt with. Only the timer uses this. */
        private CompletableFuture<?> asked = CompletableFuture.completedFuture(null);

        private volatile @Nullable Instant uncheckedSince;

        WatchedSession(GuardUser user, Set<WatchedSession> slice) {
            this.userId = user.id();
            this.id = user.sessionId();
            this.slice = slice;
        }

        void ask() {
            if (asked.isDone()) {
                asked = Futures.start(() -> store.peek(userId, id).thenApply(live -> true))
                        .handle((live, failure) -> {
                            Refusal why = reasonToEnd(failure);
                            if (why != null) {
                                end(this, why);
                            }
                            return true;
                        });
            }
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
    }

    private final class Watch implements SessionWatch {
        final WatchedSession session;
        final boolean forStream;
        private final Consumer<Refusal> listener;
        private final AtomicBoolean open = new AtomicBoolean(true);

        Watch(WatchedSession session, Consumer<Refusal> listener, boolean forStream) {
            this.session = session;
            this.listener = listener;
            this.forStream = forStream;
        }

        /** If there is no memory for a thread, the watch stays and is asked about again. */
        void end(Refusal why) {
            listeners.execute(() -> tell(why));
            remove(this);
        }

        private void tell(Refusal why) {
            try {
                if (open.getAndSet(false)) {
                    listener.accept(why);
                }
            } catch (RuntimeException | Error failure) {
                log.error("A listener failed on the end of a watched session", failure);
            }
        }

        @Override
        public void close() {
            open.set(false);
            remove(this);
        }
    }
}
