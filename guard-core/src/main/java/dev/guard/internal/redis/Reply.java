package dev.guard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.List;

/** What a script's {@code run} returned, indexed from 0. */
public final class Reply {
    /** The id of a server that does not let a script read it. */
    public static final String HIDDEN_SERVER = "-";

    private final List<?> values;
    private final long now;
    private final String server;

    Reply(List<?> values, long now, String server) {
        this.server = server;
        this.values = values;
        this.now = now;
    }

    public int size() {
        return values.size();
    }

    /** An integer, whether the script returned it as a number or as digits. */
    public long number(int index) {
        return numberOf(values.get(index));
    }

    public String text(int index) {
        return textOf(values.get(index));
    }

    /** The script's {@code now}: milliseconds since 1970 on Redis's clock. */
    public long now() {
        return now;
    }

    /**
     * Who answered, for a script that {@link Script#tellingItsServer tells it}. Two replies with the same text came from the
     * same process, unless {@link ScriptRunner#connections} has changed between them or the text is {@link #HIDDEN_SERVER}.
     */
    public String server() {
        return server;
    }

    /** Dragonfly's Lua has integers and floats. It sends a float, even a whole one, as a double or as text. */
    static long numberOf(Object value) {
        return value instanceof Number number ? number.longValue() : new BigDecimal(textOf(value)).longValue();
    }

    static String textOf(Object value) {
        return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
    }
}
