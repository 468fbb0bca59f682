package dev.guard.spring.internal;

import java.time.Duration;
import org.springframework.boot.convert.DurationStyle;

/** Reads a duration in an annotation or a property, as Boot does, but for the two forms that Boot would misread. */
public final class Durations {
    private static final String FORM =
            "Write a whole number and a unit (ms, s, m, h or d), such as 500ms, 15m or 7d, or ISO 8601, such as PT15M.";

    private Durations() {}

    /**
     * Reads a duration that has its unit.
     *
     * @param place starts the sentence about a mistake, as "The period of @RateLimiter on Shop.buy" does
     * @param text with its placeholders resolved
     * @throws SetupException if the text is no duration, has no unit, or may mean months
     */
    public static Duration read(String place, String text) {
        String time = text.replaceAll("(?U)\\s", "");
        if (time.matches("[+-]?0*[1-9]\\d*")) {
            // Boot would read milliseconds, where most people mean seconds.
            throw new SetupException(place + " has no unit: it is " + time + ".", FORM);
        }
        if (time.matches("[+-]?\\d+M")) {
            throw new SetupException(
                    place + " is " + time + ", which is ambiguous: M may mean minutes or months.",
                    "Write " + time.replace('M', 'm') + " for minutes. Write months in days, such as 30d.");
        }
        try {
            return DurationStyle.detectAndParse(time);
        } catch (IllegalArgumentException unreadable) {
            throw new SetupException(place + " is '" + text + "', which is not a duration.", FORM, unreadable);
        }
    }
}
