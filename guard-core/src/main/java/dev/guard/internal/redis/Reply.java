package dev.guard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.List;

/** What a script's {@code run} returned, indexed from 0. */
public final class Reply {
    private final List<?> values;
    private final long now;

    Reply(List<?> values, long now) {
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

    /** Dragonfly's Lua has integers and floats. It sends a float, even a whole one, as a double or as text. */
    static long numberOf(Object value) {
        return value instanceof Number number ? number.longValue() : new BigDecimal(textOf(value)).longValue();
    }

    static String textOf(Object value) {
        return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
    }
}
