package dev.guard.spring.internal.expression;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Digests;
import dev.guard.session.GuardUser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Comparator;
import java.util.Date;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Prints a value for a key, so that equal content gives equal text on every node.
 *
 * <p>Stored gates and buckets have keys that {@code toString()} made, so that text is used wherever it is stable. Two
 * things make it unstable. An identity, as in {@code Item@1b6d3586}, differs for each object. The order of some sets and
 * maps differs for each JVM. {@link UnstableParts} finds both in the text, and each is replaced where it stands: the
 * identity by the object's {@linkplain ObjectContent content}, and the set by its sorted elements. So a field that
 * {@code toString()} leaves out, such as a timestamp, stays out of the key.
 *
 * <p>Where the text cannot be repaired, or {@code toString()} fails as it does on a cycle, the content stands for the
 * whole value. Text inside content is quoted, so that different content gives different keys.
 */
final class ValueText {
    static final int MAX_VALUES = 1_000_000;
    static final int MAX_DEPTH = 100;
    private static final long MAX_CHARACTERS = 20_000_000;

    /** The objects whose content is being printed, outermost first. */
    private final List<Object> path = new ArrayList<>();

    /** A stack overflow is slow, so each class gets one try. */
    private final Set<Class<?>> failedToPrint = new HashSet<>();

    private long values;
    private long characters;

    private ValueText() {}

    /** @throws GuardException {@code invalid_request} if the value is too large or too deep */
    static String of(Object value) {
        String simple = simple(value);
        return simple != null ? simple : new ValueText().text(value);
    }

    /** Repairs text that an expression made from these objects, as {@code #items.toString()} does. */
    static String withoutIdentities(String text, Object[] sources) {
        if (!UnstableParts.mayHaveDefaultText(text)) {
            return text;
        }
        return UnstableParts.in(text, sources).replaceIdentities(text, new ValueText()::content);
    }

    /** Null for a value that may hold others. */
    private static @Nullable String simple(Object value) {
        if (value instanceof String text) {
            return text;
        } else if (value instanceof GuardUser user) {
            return user.qualifiedId();
        } else if (value instanceof Enum<?> constant) {
            return constant.name();
        } else if (value instanceof java.sql.Date || value instanceof java.sql.Time) {
            return value.toString();
        } else if (value instanceof Date date) {
            return date.toInstant().toString();
        } else if (value instanceof Calendar calendar) {
            return calendar.toInstant().toString();
        }
        return ValueKinds.isSimple(value.getClass()) ? value.toString() : null;
    }

    private String text(@Nullable Object value) {
        spend(1, 0);
        String text;
        if (value == null) {
            text = "null";
        } else if (ValueKinds.isSimple(value.getClass())) {
            // An element of a sorted set prints as it did in the set's own text.
            text = isInContent() ? quotedInContent(value, Objects.requireNonNull(simple(value))) : value.toString();
        } else {
            // Inside content, a list's own text would let its elements run together.
            String own = ValueKinds.isContainer(value) && isInContent() ? null : ownText(value);
            text = own == null ? content(value) : quotedInContent(value, own);
        }
        spend(0, text.length());
        return text;
    }

    private boolean isInContent() {
        return !path.stream().allMatch(ValueKinds::isContainer);
    }

    private String quotedInContent(Object value, String text) {
        return value instanceof Number || !isInContent()
                ? text
                : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** What the value prints, repaired; null if it prints nothing of its own, or that cannot be repaired. */
    private @Nullable String ownText(Object value) {
        String text = printed(value);
        if (text == null) {
            return null;
        }
        UnstableParts unstable = UnstableParts.in(text, value);
        spend(unstable.valuesSeen(), 0);
        if (unstable.isBeyondRepair()) {
            return null;
        }
        // Inside content, a repair would print the same objects again at every level.
        boolean mayRepair = unstable.sawEverything() && !isInContent();
        Function<Object, String> replacement = mayRepair ? this::content : part -> "";
        String repaired = text;
        for (Object unordered : unstable.unordered()) {
            String asPrinted = printed(unordered);
            if (asPrinted != null && repaired.contains(asPrinted)) {
                repaired = repaired.replace(asPrinted, replacement.apply(unordered));
            }
        }
        repaired = unstable.replaceIdentities(repaired, replacement);
        return mayRepair || repaired.equals(text) ? repaired : null;
    }

    private @Nullable String printed(Object value) {
        Class<?> type = value.getClass();
        if (!ValueKinds.hasOwnText(type) || failedToPrint.contains(type)) {
            return null;
        }
        try {
            if (ValueKinds.sizeOf(value) > MAX_VALUES) {
                throw tooLarge();
            }
            if (!type.isArray()) {
                return value.toString();
            }
            String wrapped = Arrays.deepToString(new Object[] {value});
            return wrapped.substring(1, wrapped.length() - 1);
        } catch (GuardException refusal) {
            throw refusal;
        } catch (RuntimeException | StackOverflowError cyclicOrNotLoaded) {
            failedToPrint.add(type);
            return null;
        }
    }

    private String content(Object proxyOrValue) {
        Object value = ObjectContent.behindProxy(proxyOrValue);
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(Digests.sha256(bytes));
        }
        for (int up = 1; up <= path.size(); up++) {
            if (path.get(path.size() - up) == value) {
                return "^" + up;
            }
        }
        if (path.size() == MAX_DEPTH) {
            throw tooLarge();
        }
        path.add(value);
        String text = ValueKinds.isContainer(value) ? elements(value) : properties(value);
        path.remove(path.size() - 1);
        return text;
    }

    private String properties(Object value) {
        if (ValueKinds.isOpaque(value.getClass())) {
            return "?";
        }
        StringJoiner text = new StringJoiner(", ", ObjectContent.nameOf(value.getClass()) + "{", "}");
        ObjectContent.of(value).forEach((name, property) -> text.add(name + "=" + text(property)));
        return text.toString();
    }

    /** In the form that the JDK prints, so that a sorted set has the text of a {@code TreeSet}. */
    private String elements(Object container) {
        List<Element> elements = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            map.forEach((key, value) -> elements.add(Element.of(key, text(key) + "=" + text(value))));
        } else {
            ValueKinds.elementsOf(container).forEach(element -> elements.add(Element.of(element, text(element))));
        }
        if (container instanceof Map || container instanceof Set) {
            elements.sort(Comparator.comparingInt(Element::rank).thenComparing(Element::text));
        }
        String text = String.join(", ", elements.stream().map(Element::text).toList());
        return container instanceof Map ? "{" + text + "}" : "[" + text + "]";
    }

    /** Enum constants keep their declared order, which an {@code EnumSet} has always printed. */
    private record Element(int rank, String text) {
        @SuppressWarnings("EnumOrdinal")
        static Element of(@Nullable Object key, String text) {
            return new Element(key instanceof Enum<?> constant ? constant.ordinal() : -1, text);
        }
    }

    private void spend(int moreValues, int moreCharacters) {
        values += moreValues;
        characters += path.isEmpty() ? 0 : moreCharacters;
        if (values > MAX_VALUES || characters > MAX_CHARACTERS) {
            throw tooLarge();
        }
    }

    static GuardException tooLarge() {
        return GuardException.of(Refusal.INVALID_REQUEST, "the value is too large or too deeply nested for a key");
    }
}
