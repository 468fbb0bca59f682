package dev.guard.spring.internal.expression;

import dev.guard.internal.support.KeyText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells apart values that print alike. {@code toString()} quotes nothing, so {@code ["a, b"]} and {@code ["a", "b"]} both
 * give {@code [a, b]}. Stored buckets have such texts as their keys, so the text stays. A value gets a mark after it only
 * if some text inside it could be read as punctuation. The mark says what that text is, and where it stands.
 */
final class Punctuation {

    private static final Pattern MISLEADING = Pattern.compile(", |[\\[\\]{}]|^null\\z");

    private final Set<Object> path = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Class<?>> failedToPrint = new HashSet<>();
    private int values;

    private Punctuation() {}

    /** Empty for a value whose text is clear as it is. */
    static String markOf(Object value) {
        String mark = ValueKinds.isSimple(value.getClass()) ? "" : new Punctuation().mark(value, false);
        return mark.isEmpty() ? "" : " " + KeyText.tail(mark);
    }

    /** @param quoted whether {@link ValueText} has put the text here in quotes */
    private String mark(@Nullable Object any, boolean quoted) {
        if (++values > ValueText.MAX_VALUES || path.size() > ValueText.MAX_DEPTH) {
            throw ValueText.tooLarge();
        } else if (any == null) {
            return "";
        } else if (ValueKinds.isSimple(any.getClass())) {
            boolean text = any instanceof CharSequence || any instanceof Character;
            return text && !quoted && MISLEADING.matcher(any.toString()).find() ? counted(any.toString()) : "";
        }
        Object value = ObjectContent.behindProxy(any);
        if (ValueKinds.isOpaque(value.getClass())
                || ObjectContent.isNotLoaded(value)
                || value instanceof byte[]
                || !path.add(value)) {
            return "";
        }
        List<String> marks = ValueKinds.isContainer(value) ? inElements(value, quoted) : inFields(value);
        path.remove(value);
        Collections.sort(marks);
        return marks.isEmpty() ? "" : marks.toString();
    }

    /** An element of a set or a map has no position that is the same in each JVM, so its text says where it stands. */
    private List<String> inElements(Object container, boolean quoted) {
        List<String> marks = new ArrayList<>();
        if (container instanceof Map<?, ?> map) {
            map.forEach((key, value) -> add(marks, key, entryMark(key, value, quoted)));
        } else if (container instanceof Map.Entry<?, ?> entry) {
            add(marks, entry.getKey(), entryMark(entry.getKey(), entry.getValue(), quoted));
        } else {
            int count = 0;
            Object element = null;
            for (Iterator<?> all = ValueKinds.elementsOf(container).iterator(); all.hasNext(); count++) {
                element = all.next();
                add(marks, container instanceof Set ? element : Integer.valueOf(count), mark(element, quoted));
            }
            if (count == 1 && "".equals(element) && !quoted) {
                marks.add("not empty");
            }
        }
        return marks;
    }

    private String entryMark(@Nullable Object key, @Nullable Object value, boolean quoted) {
        String ofKey = !quoted && key instanceof String text && text.contains("=") ? counted(text) : mark(key, quoted);
        String ofValue = mark(value, quoted);
        return ofKey.isEmpty() && ofValue.isEmpty() ? "" : ofKey + "=" + ofValue;
    }

    /** A field that {@code toString()} hides or masks is no part of the key, so it leaves no mark either. */
    private List<String> inFields(Object value) {
        List<String> marks = new ArrayList<>();
        String own = printed(value);
        if (own == null) {
            ObjectContent.of(value).forEach((name, field) -> add(marks, name, mark(field, true)));
        } else {
            ObjectContent.fieldsOf(value).forEach((name, field) -> {
                if (field != null && shows(own, name, field)) {
                    add(marks, name, mark(field, false));
                }
            });
        }
        return marks;
    }

    /** Records, Lombok and Kotlin print {@code name=value}. An IDE's {@code toString()} adds a quote. */
    private boolean shows(String own, String name, Object field) {
        if (!own.contains(name + "=")) {
            return false;
        }
        String text = printed(field);
        return text == null || own.contains(name + "=" + text) || own.contains(name + "='" + text);
    }

    /** Null for an array, and for a value that prints nothing of its own. */
    private @Nullable String printed(Object value) {
        Class<?> type = value.getClass();
        if (type.isArray() || !ValueKinds.hasOwnText(type) || failedToPrint.contains(type)) {
            return null;
        }
        try {
            return value.toString();
        } catch (RuntimeException | StackOverflowError cyclicOrNotLoaded) {
            failedToPrint.add(type);
            return null;
        }
    }

    private static void add(List<String> marks, @Nullable Object place, String mark) {
        if (!mark.isEmpty()) {
            marks.add(counted(place == null ? "null" : ValueText.of(place)) + mark);
        }
    }

    private static String counted(String text) {
        return text.length() + ":" + text;
    }
}
