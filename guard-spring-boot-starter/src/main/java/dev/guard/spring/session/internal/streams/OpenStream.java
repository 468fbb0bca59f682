package dev.guard.spring.session.internal.streams;

import dev.guard.Refusal;
import dev.guard.session.SessionWatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stream or WebSocket, from when {@link SessionStreams} takes it until it closes or is ended. */
public final class OpenStream {
    private static final Logger log = LoggerFactory.getLogger(OpenStream.class);

    private final SessionStreams streams;
    private final Consumer<Refusal> ending;
    private final AtomicBoolean open = new AtomicBoolean(true);
    private volatile SessionWatch watch = () -> {};

    OpenStream(SessionStreams streams, Consumer<Refusal> ending) {
        this.streams = streams;
        this.ending = ending;
    }

    /** Has the heartbeat sent whenever the events have paused for long enough. Sending may block. */
    public void sendHeartbeats(Events events, Runnable heartbeat) {
        streams.heartbeats().add(this, events, heartbeat);
        forgetIfClosed();
    }

    void watchedBy(SessionWatch started) {
        watch = started;
        forgetIfClosed();
    }

    void end(Refusal why) {
        if (open.getAndSet(false)) {
            forgetIfClosed();
            log.debug("A stream is closed because of {}", why.code());
            ending.accept(why);
        }
    }

    /** Says that the connection has closed. Saying it again does nothing. */
    public void close() {
        open.set(false);
        forgetIfClosed();
    }

    /** A stream can end on another thread while it is still being set up, so each step of that calls this too. */
    private void forgetIfClosed() {
        if (!open.get()) {
            watch.close();
            streams.forget(this);
        }
    }
}
