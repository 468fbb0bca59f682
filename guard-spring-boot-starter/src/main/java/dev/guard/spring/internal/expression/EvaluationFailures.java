package dev.guard.spring.internal.expression;

import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.text.ParseException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import org.springframework.core.convert.ConversionException;
import org.springframework.expression.AccessException;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.SpelEvaluationException;

/** Tells why an expression failed: a value is missing, a value is odd, or the application has a fault. */
final class EvaluationFailures {
    /** What the JDK throws at a value of the wrong type, length or form. */
    private static final List<Class<?>> OF_ODD_VALUES = List.of(
            IllegalArgumentException.class,
            IndexOutOfBoundsException.class,
            ArithmeticException.class,
            ClassCastException.class,
            NullPointerException.class,
            NoSuchElementException.class,
            DateTimeException.class,
            ParseException.class,
            URISyntaxException.class,
            MalformedURLException.class);

    private EvaluationFailures() {}

    /** Whether the expression stepped on a null, or past the end of a list. */
    static boolean isAbsence(RuntimeException failure) {
        if (!(failure instanceof SpelEvaluationException spel)) {
            return false;
        }
        return switch (spel.getMessageCode()) {
            case PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
                    METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
                    CANNOT_INDEX_INTO_NULL_VALUE,
                    COLLECTION_INDEX_OUT_OF_BOUNDS,
                    ARRAY_INDEX_OUT_OF_BOUNDS,
                    STRING_INDEX_OUT_OF_BOUNDS -> true;
            // These name the types of the operands.
            case OPERATOR_NOT_SUPPORTED_BETWEEN_TYPES, TYPE_CONVERSION_ERROR ->
                Arrays.asList(spel.getInserts()).contains("null");
            default -> false;
        };
    }

    /** False for an exception of the application's own or of a library, which the application may want to handle. */
    static boolean comesFromAnOddValue(Throwable failure) {
        Throwable cause = failure.getCause();
        if (failure instanceof ExpressionException
                || failure instanceof AccessException
                || failure instanceof InvocationTargetException) {
            return cause == null || comesFromAnOddValue(cause);
        }
        return failure instanceof ConversionException
                || (failure.getClass().getName().startsWith("java.")
                        && OF_ODD_VALUES.stream().anyMatch(type -> type.isInstance(failure)));
    }

    /** For the log. It leaves out messages, which may quote the value, and a value may be a secret. */
    static String describe(RuntimeException failure) {
        return failure instanceof SpelEvaluationException spel
                ? spel.getMessageCode().name()
                : failure.getClass().getName();
    }
}
