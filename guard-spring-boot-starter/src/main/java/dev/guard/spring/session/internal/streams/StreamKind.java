package dev.guard.spring.session.internal.streams;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** The responses that end with their session. */
public enum StreamKind {
    EVENTS,
    JSON_LINES;

    private static final List<String> JSON_TYPES = List.of("ndjson", "stream+json", "jsonl");

    /** Null for any other type of content. */
    public static @Nullable StreamKind ofType(@Nullable String contentType) {
        if (contentType == null) {
            return null;
        }
        int semicolon = contentType.indexOf(';');
        String type = (semicolon < 0 ? contentType : contentType.substring(0, semicolon))
                .strip()
                .toLowerCase(Locale.ROOT);
        if (type.equals("text/event-stream")) {
            return EVENTS;
        }
        for (String ending : JSON_TYPES) {
            if (type.endsWith(ending)) {
                return JSON_LINES;
            }
        }
        return null;
    }

    /** A response that is to be saved, or whose length is known, ends by itself, and is of no use if it is cut short. */
    public static boolean isDownload(Function<String, @Nullable String> headers) {
        String disposition = headers.apply("Content-Disposition");
        return headers.apply("Content-Length") != null
                || (disposition != null && StringUtils.startsWithIgnoreCase(disposition.strip(), "attachment"));
    }

    /** Only server-sent events have a comment that every client skips. It cannot be put among compressed bytes. */
    public boolean takesHeartbeats(Function<String, @Nullable String> headers) {
        return this == EVENTS && headers.apply("Content-Encoding") == null;
    }
}
