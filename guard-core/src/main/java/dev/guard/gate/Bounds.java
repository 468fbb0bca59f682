package dev.guard.gate;

import dev.guard.GuardException;
import dev.guard.Refusal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The bounds that gates put on their arguments. Every call checks them by itself; use these to check a form earlier. Each
 * method returns its value, or throws an {@code invalid_request} {@link GuardException} that names {@code what}.
 *
 * @since 0.3.0
 */
public final class Bounds {
    /** The most tokens of one gate. It is below 2^53, so Lua counts it exactly. */
    public static final long MAX_TOKENS = 1_000_000_000_000_000L;

    /** The most gates in one cart. */
    public static final int MAX_CART_GATES = 100;

    private static final int MAX_NAME_LENGTH = 255;
    private static final Duration MAX_TIME = Duration.ofDays(366);

    private Bounds() {}

    /** A key, member or permit id that every database stores unchanged: 1 to 255 characters, with no NUL. */
    public static String name(String what, @Nullable String text) {
        if (text == null || text.isEmpty() || text.length() > MAX_NAME_LENGTH) {
            throw invalid("the " + what + " must have 1 to " + MAX_NAME_LENGTH + " characters");
        }
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                throw invalid("the " + what + " holds a NUL or half a surrogate pair");
            }
            i += Character.charCount(point);
        }
        return text;
    }

    /** A number between two others, both included. */
    public static long range(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw invalid("the " + what + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    /** The time until a deadline: 1 ms to 366 days. */
    public static Duration fromNow(String what, @Nullable Duration time) {
        return time(what, time, 1);
    }

    /** The number of gates in a cart: 1 to 100. */
    public static int cartSize(int gates) {
        if (gates < 1 || gates > MAX_CART_GATES) {
            throw invalid("a cart must have 1 to " + MAX_CART_GATES + " gates");
        }
        return gates;
    }

    static Duration time(String what, @Nullable Duration time, long leastMillis) {
        if (time == null || time.compareTo(Duration.ofMillis(leastMillis)) < 0 || time.compareTo(MAX_TIME) > 0) {
            throw invalid("the " + what + " must be from " + leastMillis + " ms to 366 days, not " + time);
        }
        return time;
    }

    static GuardException invalid(String detail) {
        return GuardException.of(Refusal.INVALID_REQUEST, detail);
    }
}
