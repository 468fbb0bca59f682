package dev.guard.spring.internal.expression;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Digests;
import dev.guard.internal.support.KeyText;
import dev.guard.session.GuardUser;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * Prints a call's arguments, so that two calls have the same text on every node exactly if they carry the same content.
 *
 * <p>{@link ValueText} would not do. It trusts {@code toString()}, and shows an entity as its id. Two edits of one row would
 * then look alike, and so would two forms that differ in a field which {@code toString()} hides.
 */
public final class ArgumentText {
    private static final int MAX_PLAIN_LENGTH = 256;
    private static final String NOTHING = "?";

    private static final Set<String> STREAMS = Set.of(
            "java.io.InputStream", "java.io.Reader", "org.reactivestreams.Publisher", "kotlinx.coroutines.flow.Flow");

    private final List<Object> path = new ArrayList<>();
    private int values;

    private ArgumentText() {}

    /**
     * A short text for all the arguments.
     *
     * @throws GuardException {@code invalid_request} if they are too large or too deep
     */
    public static String of(Call call) {
        return new ArgumentText().text(call.args());
    }

    /** The position of a parameter whose content has not arrived when the method is called, such as a {@code Mono}. */
    public static Optional<Integer> unreadParameterOf(Method method) {
        return IntStream.range(0, method.getParameterCount())
                .filter(i -> isUnread(ResolvableType.forMethodParameter(method, i)))
                .boxed()
                .findFirst();
    }

    private static boolean isUnread(ResolvableType type) {
        Class<?> element = type.getGeneric(0).toClass();
        return WebArguments.namesOf(type.toClass()).anyMatch(STREAMS::contains)
                && element != GuardUser.class
                && !WebArguments.isLeftOut(element)
                && !ValueKinds.isMachinery(element);
    }

    /** A long text is replaced by its digest, so a large value is read once however deep it lies. */
    private String text(@Nullable Object value) {
        if (++values > ValueText.MAX_VALUES || path.size() == ValueText.MAX_DEPTH) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST, "the arguments are too large or too deeply nested to compare");
        }
        String text = value == null ? "null" : wholeText(value);
        return text.length() > MAX_PLAIN_LENGTH ? KeyText.tail(text) : text;
    }

    private String wholeText(Object proxyOrValue) {
        if (ValueKinds.isSimple(proxyOrValue.getClass())) {
            return withLength(ValueText.of(proxyOrValue));
        } else if (proxyOrValue instanceof byte[] bytes) {
            return HexFormat.of().formatHex(Digests.sha256(bytes));
        }
        Object value = ObjectContent.behindProxy(proxyOrValue);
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
        List<Method> getters = WebArguments.gettersOf(type);
        if (!getters.isEmpty()) {
            return list(getters.stream().map(getter -> text(ReflectionUtils.invokeMethod(getter, value))));
        } else if (WebArguments.isLeftOut(type)) {
            return NOTHING;
        } else if (ValueKinds.isContainer(value)) {
            return ObjectContent.isNotLoaded(value) ? NOTHING : elements(value);
        } else if (!ValueKinds.isOpaque(type) && !ObjectContent.isEmpty(type)) {
            return ObjectContent.nameOf(type)
                    + list(ObjectContent.fieldsOf(value).values().stream().map(this::text));
        }
        // A URI or a Locale shows its content only as text.
        return ValueKinds.isMachinery(type) ? NOTHING : withLength(ValueText.of(value));
    }

    private String elements(Object container) {
        if (container instanceof Map<?, ?> map) {
            return list(map.entrySet().stream()
                    .map(entry -> text(entry.getKey()) + "=" + text(entry.getValue()))
                    .sorted());
        }
        Stream<String> texts = ValueKinds.elementsOf(container).map(this::text);
        return list(container instanceof Set ? texts.sorted() : texts);
    }

    private static String list(Stream<String> texts) {
        return texts.toList().toString();
    }

    /** The length keeps a text from being read as several. */
    private static String withLength(String text) {
        return text.length() + ":" + text;
    }
}
