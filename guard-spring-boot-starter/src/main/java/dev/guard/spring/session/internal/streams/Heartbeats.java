package dev.guard.spring.session.internal.streams;

import dev.guard.internal.support.Scheduler;
import dev.guard.session.internal.ElasticWorkers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Has a comment sent on each event stream that is idle. A server learns that a client has gone only by writing to it. */
final class Heartbeats {
    private final long idleNanos;
    private final Duration tick;
    private final Map<OpenStream, Beating> streams = new ConcurrentHashMap<>();
    private final Executor senders = new ElasticWorkers("guard-heartbeats");
    private final Scheduler timer;

    Heartbeats(Duration idle) {
        this.idleNanos = TimeUnit.NANOSECONDS.convert(idle);
        this.tick = Duration.ofMillis(Math.max(10, Math.min(1000, idleNanos / 10_000_000)));
        this.timer = new Scheduler("guard-heartbeat-timer", tick, this::sendDue);
    }

    void add(OpenStream stream, Events events, Runnable heartbeat) {
        if (idleNanos > 0) {
            streams.put(stream, new Beating(events, heartbeat));
            timer.runWithin(tick);
        }
    }

    void remove(OpenStream stream) {
        streams.remove(stream);
    }

    private @Nullable Duration sendDue() {
        long now = System.nanoTime();
        streams.values().forEach(stream -> stream.sendIfIdle(now));
        return streams.isEmpty() ? null : tick;
    }

    private final class Beating {
        private final Events events;
        private final Runnable heartbeat;
        private long lastTry = System.nanoTime();
        private volatile boolean sending;

        Beating(Events events, Runnable heartbeat) {
            this.events = events;
            this.heartbeat = heartbeat;
        }

        void sendIfIdle(long now) {
            if (!sending && now - lastTry >= idleNanos && now - events.lastWrite() >= idleNanos) {
                lastTry = now;
                sending = true;
                senders.execute(() -> {
                    try {
                        heartbeat.run();
                    } finally {
                        sending = false;
                    }
                });
            }
        }
    }
}
