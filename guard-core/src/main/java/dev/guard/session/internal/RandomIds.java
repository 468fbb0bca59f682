package dev.guard.session.internal;

import dev.guard.internal.support.RandomText;
import java.util.regex.Pattern;

/** The ids of sessions and of calls: 128 random bits in URL-safe Base64. */
final class RandomIds {
    private static final Pattern SHAPE = Pattern.compile("[\\w-]{22}");

    private RandomIds() {}

    static String next() {
        return RandomText.next();
    }

    static boolean isWellFormed(String id) {
        return SHAPE.matcher(id).matches();
    }
}
