package dev.guard.internal.support;

import java.util.regex.Pattern;

/** Keeps a caller's text from forging a line of the log. */
public final class LogText {
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private LogText() {}

    /** The value as text, with a question mark for each control character and line break. */
    public static String of(Object value) {
        return CONTROLS.matcher(value.toString()).replaceAll("?");
    }
}
