package dev.guard.spring.session.internal.streams.servlet;

import dev.guard.session.GuardUser;
import dev.guard.spring.session.internal.UserCheck;
import dev.guard.spring.session.internal.streams.Events;
import dev.guard.spring.session.internal.streams.OpenStream;
import dev.guard.spring.session.internal.streams.SessionStreams;
import dev.guard.spring.session.internal.streams.StreamKind;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The output of one stream. The application's writes, the heartbeat and the end take turns under one lock. So a heartbeat
 * falls between two events, nothing follows the end, and Guard never touches a response that the container has taken back.
 */
final class ServletStream {
    /** How long the end waits for the rest of an event that has been begun. */
    private static final long MILLIS_FOR_LAST_EVENT = 250;

    /** The container's thread must not wait for a write that is stuck. */
    private static final long MILLIS_TO_RELEASE = 1000;

    @FunctionalInterface
    interface Write {
        void run() throws IOException;
    }

    private final StreamResponse response;
    private final Events events;
    private final Runnable setHeaders;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition written = lock.newCondition();

    private volatile @Nullable OpenStream open;
    private volatile @Nullable ServletOutputStream output;
    private volatile @Nullable PrintWriter writer;

    /** The session has ended: the event that is being written may be finished, and no other begun. */
    private volatile boolean ending;

    /** Nothing more is written. */
    private volatile boolean ended;

    /** The container has taken the response back. */
    private volatile boolean released;

    private volatile boolean nonBlocking;

    // The lock guards these.
    private boolean clientGone;

    /** Whether the stream was an emitter's, whose writes after the end are dropped with no exception. */
    private boolean endsQuietly;

    ServletStream(StreamResponse response, StreamKind kind, Runnable setHeaders) {
        this.response = response;
        this.events = new Events(kind);
        this.setHeaders = setHeaders;
    }

    void start(SessionStreams streams, GuardUser user, @Nullable UserCheck check, boolean heartbeats) {
        OpenStream opened = streams.open(user, check, why -> end());
        open = opened;
        if (heartbeats) {
            opened.sendHeartbeats(events, this::heartbeat);
        }
    }

    boolean hasEnded() {
        return ended;
    }

    /**
     * After the end, a handler that writes by itself is stopped by an exception, as if its client had gone. An emitter is
     * about to be completed, so what it sends until then is dropped.
     */
    void write(Write write) throws IOException {
        lock.lock();
        try {
            if (!ended && !(ending && events.isBetweenEvents())) {
                write.run();
                written.signal();
            } else if (!endsQuietly && response.pendingResult() == null) {
                throw new EOFException("The stream was closed, as its session or its client is gone");
            }
        } finally {
            lock.unlock();
        }
    }

    private void heartbeat() {
        if (!lock.tryLock()) {
            return;
        }
        boolean goneBefore = clientGone;
        try {
            // With no emitter and no output yet, it is not known whether the application will want bytes or a writer.
            boolean canWrite = output != null || writer != null || response.pendingResult() != null;
            if (canWrite
                    && !(released || ending || goneBefore || nonBlocking || response.isBypassed())
                    && events.isBetweenEvents()) {
                sendHeartbeat();
            }
        } catch (IOException | RuntimeException failed) {
            clientGone = true;
        } finally {
            lock.unlock();
        }
        // The previous heartbeat failed. Most containers then end the request themselves, but this one has not.
        if (goneBefore) {
            end();
        }
    }

    private void sendHeartbeat() throws IOException {
        PrintWriter text = writer;
        if (text == null) {
            ServletOutputStream bytes = ownOutput();
            bytes.write(Events.HEARTBEAT.getBytes(StandardCharsets.US_ASCII));
            bytes.flush();
        } else {
            text.write(Events.HEARTBEAT);
            flush(text);
        }
    }

    /** The container's output. If the application has not written yet, its headers are set first. */
    private ServletOutputStream ownOutput() throws IOException {
        ServletOutputStream bytes = output;
        if (bytes == null) {
            setHeaders.run();
            bytes = response.getResponse().getOutputStream();
            output = bytes;
        }
        return bytes;
    }

    private static void flush(PrintWriter text) throws IOException {
        if (text.checkError()) {
            throw new EOFException("The client has gone");
        }
    }

    private void end() {
        ending = true;
        stopWatching();
        lock.lock();
        try {
            long left = TimeUnit.MILLISECONDS.toNanos(MILLIS_FOR_LAST_EVENT);
            while (left > 0 && !released && !events.isBetweenEvents()) {
                left = written.awaitNanos(left);
            }
            if (!released) {
                endOutput();
            }
        } catch (IOException | IllegalStateException | InterruptedException alreadyOver) {
            // Only the request is left to end.
        } finally {
            ended = true;
            lock.unlock();
        }
        // Outside the lock, which the container's listeners take while they hold locks that this needs.
        if (!released) {
            response.finishRequest();
        }
    }

    private void endOutput() throws IOException {
        endsQuietly = response.pendingResult() != null;
        PrintWriter text = writer;
        if (endsQuietly) {
            if (text == null) {
                ownOutput();
            }
        } else if (text != null) {
            text.close();
        } else if (!nonBlocking && !response.isBypassed()) {
            ownOutput().close();
        }
    }

    /** The request is over. */
    void release() {
        if (released) {
            return;
        }
        released = true;
        stopWatching();
        try {
            if (lock.tryLock(MILLIS_TO_RELEASE, TimeUnit.MILLISECONDS)) {
                lock.unlock();
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private void stopWatching() {
        OpenStream opened = open;
        if (opened != null) {
            opened.close();
        }
    }

    ServletOutputStream outputOver(ServletOutputStream own) {
        output = own;
        return new ServletOutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                ServletStream.this.write(() -> {
                    own.write(bytes, offset, length);
                    events.wrote(length, index -> bytes[offset + index]);
                });
            }

            @Override
            public void flush() throws IOException {
                ServletStream.this.write(own::flush);
            }

            @Override
            public void close() throws IOException {
                if (!ending) {
                    ServletStream.this.write(own::close);
                }
            }

            @Override
            public boolean isReady() {
                return own.isReady();
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                nonBlocking = true;
                own.setWriteListener(listener);
            }
        };
    }

    PrintWriter writerOver(PrintWriter own) {
        writer = own;
        return new PrintWriter(new Writer() {
            @Override
            public void write(char[] text, int offset, int length) throws IOException {
                ServletStream.this.write(() -> {
                    own.write(text, offset, length);
                    events.wrote(length, index -> text[offset + index]);
                });
            }

            @Override
            public void flush() throws IOException {
                ServletStream.this.write(() -> ServletStream.flush(own));
            }

            @Override
            public void close() throws IOException {
                if (!ending) {
                    ServletStream.this.write(own::close);
                }
            }
        });
    }
}
