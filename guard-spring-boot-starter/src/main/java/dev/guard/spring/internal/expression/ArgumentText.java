package dev.guard.spring.internal.expression;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.KeyText;
import dev.guard.spring.internal.request.ContentDigest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prints values, so that they have the same text on every node exactly if they have the same types and content.
 *
 * <p>{@link ValueText} would not do. It trusts {@code toString()}, and shows an entity as its id. Two edits of one row would
 * then look alike, and so would two objects that differ in a field which {@code toString()} hides.
 */
public final class ArgumentText {

    private static final int MAX_PLAIN_LENGTH = 256;
    private static final String NOTHING = "?";

    private final List<Object> path = new ArrayList<>();
    private int values;

    private ArgumentText() {}

    /**
     * A short text for all the values.
     *
     * @throws GuardException {@code invalid_request} if they are too large or too deep
     */
    public static String of(@Nullable Object... values) {
        return new ArgumentText().text(values);
    }

    /** A long text is replaced by its digest, so a large value is read once however deep it lies. */
    private String text(@Nullable Object value) {
        if (++values > ValueText.MAX_VALUES || path.size() == ValueText.MAX_DEPTH) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST, "the arguments are too large or too deeply nested to compare");
        }
        String text = value == null ? "null" : wholeText(ObjectContent.behindProxy(value));
        return text.length() > MAX_PLAIN_LENGTH ? KeyText.tail(text) : text;
    }

    private String wholeText(Object value) {
        if (ValueKinds.isSimple(value.getClass())) {
            return ownText(value);
        } else if (value instanceof byte[] || value instanceof ByteBuffer) {
            return new ContentDigest()
                    .add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : (ByteBuffer) value)
                    .finish();
        }
        for (int up = 1; up <= path.size(); up++) {
            if (path.get(path.size() - up) == value) {
                return "^" + up;
            }
        }
        path.add(value);
        String text = content(value);
        path.remove(path.size() - 1);
        return text;
    }

    private String content(Object value) {
        Class<?> type = value.getClass();
        List<@Nullable Object> parts = WebArguments.partsOf(value);
        if (!parts.isEmpty()) {
            return "web" + list(parts.stream().map(this::text));
        } else if (WebArguments.isLeftOut(type) || ValueKinds.isMachinery(type)) {
            return NOTHING;
        } else if (ValueKinds.isContainer(value)) {
            return ObjectContent.isNotLoaded(value) ? NOTHING : elements(value);
        } else if (ValueKinds.hasOwnText(type) && (ValueKinds.isOpaque(type) || ObjectContent.isEmpty(type))) {
            // A URI, or a subclass of BigDecimal, shows its content only as text.
            return ownText(value);
        } else if (ValueKinds.isOpaque(type)) {
            return NOTHING;
        }
        return ObjectContent.typeOf(value)
                + list(ObjectContent.fieldsOf(value).values().stream().map(this::text));
    }

    /** Which class of list, set or map holds the elements does not count. */
    private String elements(Object container) {
        if (container instanceof Map<?, ?> map) {
            return "map"
                    + list(map.entrySet().stream()
                            .map(entry -> text(entry.getKey()) + "=" + text(entry.getValue()))
                            .sorted());
        }
        Stream<String> texts = ValueKinds.elementsOf(container).map(this::text);
        return container instanceof Set ? "set" + list(texts.sorted()) : list(texts);
    }

    private static String list(Stream<String> texts) {
        return texts.toList().toString();
    }

    /** The length keeps a text from being read as several. */
    private static String ownText(Object value) {
        String text = ValueText.of(value);
        return (value instanceof String ? "" : ObjectContent.typeOf(value)) + " " + text.length() + ":" + text;
    }
}
