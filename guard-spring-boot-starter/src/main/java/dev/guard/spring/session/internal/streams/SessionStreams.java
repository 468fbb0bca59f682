package dev.guard.spring.session.internal.streams;

import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.session.internal.SessionWatcher;
import dev.guard.session.internal.StoredSessions;
import dev.guard.spring.session.internal.UserCheck;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The streams and WebSockets that logged-in requests have open on this node. The adapters find them, and close them. */
public final class SessionStreams {
    /** The status with which a WebSocket is closed, "policy violation". Its reason is the refusal's code. */
    public static final int CLOSE_STATUS = 1008;

    private final Supplier<StoredSessions> sessions;
    private final Heartbeats heartbeats;
    private final UserRechecks rechecks = new UserRechecks();

    public SessionStreams(Supplier<StoredSessions> sessions, Duration heartbeat) {
        this.sessions = sessions;
        this.heartbeats = new Heartbeats(heartbeat);
    }

    /** The user in a request's attribute, if they have a session that can end. */
    public static @Nullable GuardUser userIn(@Nullable Object attribute) {
        return attribute instanceof GuardUser user && SessionWatcher.hasSession(user) ? user : null;
    }

    /**
     * Takes a stream, and never refuses one. If the user already has as many as they may, their oldest is ended.
     *
     * @param check what the application must go on saying of the user, if anything
     * @param ending closes the stream. It is called at most once, on one of Guard's threads, and may block
     */
    public OpenStream open(GuardUser user, @Nullable UserCheck check, Consumer<Refusal> ending) {
        OpenStream stream = new OpenStream(this, ending);
        if (check != null) {
            rechecks.add(stream, user, check);
        }
        stream.watchedBy(sessions.get().watchStream(user, stream::end));
        return stream;
    }

    Heartbeats heartbeats() {
        return heartbeats;
    }

    void forget(OpenStream stream) {
        heartbeats.remove(stream);
        rechecks.remove(stream);
    }
}
