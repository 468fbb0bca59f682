package dev.guard.spring.session.internal.streams;

import java.util.function.IntUnaryOperator;

/** Follows what is written to one stream, to know whether it is between two events, and for how long it has been silent. */
public final class Events {
    /** An empty comment. */
    public static final String HEARTBEAT = ":\n\n";

    private final StreamKind kind;

    /** The last three characters, the newest in the lowest byte. The start of a stream counts as the end of an event. */
    private volatile int tail = '\n' << 8 | '\n';

    private volatile long lastWrite = System.nanoTime();

    public Events(StreamKind kind) {
        this.kind = kind;
    }

    /** One thread at a time notes a write, given by its length and its character or byte at each index. */
    public void wrote(int length, IntUnaryOperator at) {
        int last = tail;
        for (int index = Math.max(0, length - 3); index < length; index++) {
            last = last << 8 | Math.min(at.applyAsInt(index) & 0xFFFF, 0xFF);
        }
        tail = last & 0xFFFFFF;
        lastWrite = System.nanoTime();
    }

    /** An event ends with an empty line, and a line with LF, CR or both. */
    public boolean isBetweenEvents() {
        int last = tail;
        if (kind == StreamKind.JSON_LINES) {
            return (last & 0xFF) == '\n';
        }
        int two = last & 0xFFFF;
        return two == ('\n' << 8 | '\n') || two == ('\r' << 8 | '\r') || last == ('\n' << 16 | '\r' << 8 | '\n');
    }

    long lastWrite() {
        return lastWrite;
    }
}
