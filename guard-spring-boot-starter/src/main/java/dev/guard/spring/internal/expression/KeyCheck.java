package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.expression.Part.Fact;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** Throws a {@link SetupException} at a key that could be printed, but cannot be what its author meant. */
final class KeyCheck {
    /** Something like {@code user.id}, {@code header['X-Key']} or {@code @plans.of(user.id)}. */
    private static final String REFERENCE = "@?[\\p{L}_](?:[\\p{L}\\p{N}_.?()\\[\\]]|'[^']*')*";

    private static final Pattern WHOLE_REFERENCE = Pattern.compile("[$＃]?(" + REFERENCE + ")");
    private static final Pattern IN_BRACES = Pattern.compile("\\{\\s*([^{}]+?)\\s*}");
    private static final Pattern AFTER_A_HASH = Pattern.compile("#([\\p{L}_][\\p{L}\\p{N}_]*)");

    private final String place;
    private final Function<String, Optional<Part>> reader;

    /** @param reader compiles some SpEL at this place, and gives its first part that reads a parameter, the caller or a bean */
    KeyCheck(String source, String where, Function<String, Optional<Part>> reader) {
        this.place = "The expression \"" + source + "\" in " + where;
        this.reader = reader;
    }

    void judge(List<Part> parts) {
        if (parts.size() == 1 && parts.get(0).isLiteral()) {
            checkConstant(parts.get(0).source().strip());
            return;
        }
        for (Part part : parts) {
            if (part.isLiteral()) {
                found(AFTER_A_HASH, part.source())
                        .flatMap(this::meanings)
                        .findFirst()
                        .ifPresent(meant -> refuse(
                                "has " + meant + " outside #{...}, where it is only text.", "Write #{" + meant + "}."));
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
                .filter(meant -> !isNameOfAThing(text, meant))
                .findFirst()
                .ifPresent(meant -> refuse(
                        "is constant text, the same for every caller, but looks like an expression.",
                        "Write #{" + meant + "} for that value, or #{'" + text.replace("'", "''")
                                + "'} to keep the text."));
    }

    /** The key "coupon" may well name the one gate of {@code claim(Coupon coupon)}. The key "phone" names no gate. */
    private boolean isNameOfAThing(String text, String meant) {
        return meant.equals("#" + text)
                && text.matches("(?U)\\w+")
                && reader.apply(meant)
                        .filter(part -> !ValueKinds.isSimple(part.declaredClass()))
                        .isPresent();
    }

    private void refuse(String problem, String cure) {
        throw new SetupException(place + " " + problem, cure);
    }

    private Stream<String> meanings(String text) {
        return Stream.of(text, "#" + text).filter(spel -> reader.apply(spel).isPresent());
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1));
    }

    private void checkValue(Part part) {
        if (isMoment(part.type().getComponentType())
                || isMoment(part.type().asCollection().getGeneric(0))) {
            refuse(
                    "has a list of dates, which prints in each node's own time zone.",
                    "Use LocalDate or Instant, or write " + part.source().strip()
                            + ".![#root.date(#this)]. If all nodes have one zone, .toString() keeps the present keys.");
        } else if (part.has(Fact.HASHES_IDENTITY)) {
            refuse(
                    "has a hashCode() that is an identity, which differs between nodes or calls.",
                    "Leave out .hashCode(): a key prints an object's content.");
        } else if (ValueKinds.isMachinery(part.declaredClass()) && !ValueKinds.hasOwnText(part.declaredClass())) {
            refuse(
                    "has a " + part.declaredClass().getSimpleName() + ", which has no content to print.",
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
