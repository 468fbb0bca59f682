package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.expression.Part.Fact;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** Looks at start-up for a key that works, but cannot be what its author meant. */
final class KeyCheck {
    /** Something like {@code user.id}, {@code header['X-Key']} or {@code @plans.of(user.id)}. */
    private static final String REFERENCE = "@?[\\p{L}_](?:[\\p{L}\\p{N}_.?()\\[\\]]|'[^']*')*";

    private static final Pattern WHOLE_REFERENCE = Pattern.compile("[$＃]?(" + REFERENCE + ")");
    private static final Pattern IN_BRACES = Pattern.compile("\\{\\s*([^{}]+?)\\s*}");
    private static final Pattern AFTER_A_HASH = Pattern.compile("#([\\p{L}_][\\p{L}\\p{N}_]*)");

    private final String place;
    private final SetupMistakes mistakes;
    private final Predicate<String> readsSomething;

    /** @param readsSomething whether some SpEL compiles at this place, and reads a parameter, the caller or a bean */
    KeyCheck(String source, String where, SetupMistakes mistakes, Predicate<String> readsSomething) {
        this.place = "The expression \"" + source + "\" in " + where;
        this.mistakes = mistakes;
        this.readsSomething = readsSomething;
    }

    void check(List<Part> parts) {
        if (parts.size() == 1 && parts.get(0).isLiteral()) {
            checkConstant(parts.get(0).source().strip());
            return;
        }
        for (Part part : parts) {
            if (part.isLiteral()) {
                found(AFTER_A_HASH, part.source())
                        .flatMap(this::meanings)
                        .findFirst()
                        .ifPresent(meant -> mistakes.add(
                                place + " has " + meant + " outside #{...}, where it is only text.",
                                "Write #{" + meant + "}."));
            } else {
                checkValue(part);
            }
        }
    }

    private void checkConstant(String text) {
        // A bare word counts only alone: "sms:user" is a fair name for one bucket, and "login:user.id" is not.
        Stream<String> references = Stream.concat(
                        Stream.of(text),
                        Arrays.stream(text.split("[:/]")).filter(piece -> piece.matches(".*[.\\[($＃].*")))
                .map(piece -> WHOLE_REFERENCE.matcher(piece.strip()))
                .filter(Matcher::matches)
                .map(reference -> reference.group(1));
        Stream.of(Stream.of(text).filter(all -> all.contains("+")), found(IN_BRACES, text), references)
                .flatMap(candidates -> candidates)
                .flatMap(this::meanings)
                .findFirst()
                .ifPresent(meant -> mistakes.add(
                        place + " is constant text, the same for every caller, but looks like an expression.",
                        "Write #{" + meant + "} for that value, or #{'" + text.replace("'", "''")
                                + "'} to keep the text."));
    }

    private Stream<String> meanings(String text) {
        return Stream.of(text, "#" + text).filter(readsSomething);
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1));
    }

    private void checkValue(Part part) {
        if (isMoment(part.type())) {
            mistakes.add(
                    place + " has a " + part.declaredClass().getSimpleName() + ", which prints as a moment in UTC:"
                            + " 31 January in GMT+8 gives 2031-01-30T16:00:00Z.",
                    "Write date(" + part.source().strip()
                            + ") for the day in guard.zone, or add .toInstant() to keep this key.");
        } else if (isMoment(part.type().getComponentType())
                || isMoment(part.type().asCollection().getGeneric(0))) {
            mistakes.add(
                    place + " has a list of dates, which prints in each node's own time zone.",
                    "Use LocalDate or Instant, or write " + part.source().strip() + ".![#root.date(#this)].");
        } else if (part.has(Fact.HASHES_IDENTITY)) {
            mistakes.add(
                    place + " has a hashCode() that is an identity, which differs between nodes or calls.",
                    "Leave out .hashCode(): a key prints an object's content.");
        } else if (ValueKinds.isMachinery(part.declaredClass()) && !ValueKinds.hasOwnText(part.declaredClass())) {
            mistakes.add(
                    place + " has a " + part.declaredClass().getSimpleName() + ", which has no content to print.",
                    "Name one of its properties, or use ip, user or header['X'].");
        }
    }

    /** The two types of {@code java.sql} that are not moments print as a day and as a time of day. */
    private static boolean isMoment(ResolvableType declared) {
        Class<?> type = declared.toClass();
        return Calendar.class.isAssignableFrom(type)
                || (Date.class.isAssignableFrom(type) && type != java.sql.Date.class && type != java.sql.Time.class);
    }
}
