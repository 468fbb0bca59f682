package dev.guard.spring.internal.expression;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Causes;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.expression.Part.Fact;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;

/** A compiled expression. A value that it meets is data, and is never evaluated in turn. */
public final class KeyExpression {
    private static final Logger log = LoggerFactory.getLogger(KeyExpression.class);
    private static final int MAX_NUMBER_LENGTH = 40;

    private final String source;
    private final String where;
    private final List<Part> parts;
    private final boolean usesUser;
    private final BiFunction<Part, Call, CallContext> contexts;
    private final KeyCheck check;
    private final AtomicBoolean loggedOddValue = new AtomicBoolean();

    KeyExpression(
            String source,
            String where,
            List<Part> parts,
            BiFunction<Part, Call, CallContext> contexts,
            KeyCheck check) {
        this.source = source;
        this.where = where;
        this.parts = parts;
        this.usesUser = parts.stream().anyMatch(part -> part.has(Fact.READS_USER));
        this.contexts = contexts;
        this.check = check;
    }

    /** Whether it is a literal, whose value needs no arguments. */
    public boolean isConstant() {
        return parts.size() == 1 && parts.get(0).isLiteral();
    }

    /** Whether it reads nothing but {@code ip}, or nothing at all. */
    public boolean readsAtMostTheAddress() {
        return parts.stream()
                .noneMatch(part -> part.has(Fact.READS_USER)
                        || part.has(Fact.READS_BEAN)
                        || (part.expression() instanceof SpelExpression spel && readsArgumentOrHeader(spel.getAST())));
    }

    private static boolean readsArgumentOrHeader(SpelNode node) {
        return node instanceof VariableReference
                || (node instanceof PropertyOrFieldReference property
                        && property.getName().equals("header"))
                || IntStream.range(0, node.getChildCount()).anyMatch(i -> readsArgumentOrHeader(node.getChild(i)));
    }

    /** Whether it reads {@code user}. */
    public boolean usesUser() {
        return usesUser;
    }

    /**
     * Returns this, or throws a {@link SetupException} if it is known now that {@link #text} cannot work, or
     * cannot be what was meant.
     */
    public KeyExpression expectText() {
        for (Part part : parts) {
            Class<?> type = part.declaredClass();
            boolean concrete = type != Object.class && !Modifier.isAbstract(type.getModifiers());
            if (concrete && !part.has(Fact.MEETS_OPTIONAL) && ValueKinds.hasNothingToPrint(type)) {
                throw unprintable(type);
            }
        }
        check.judge(parts);
        return this;
    }

    private SetupException unprintable(Class<?> type) {
        return mistake(
                source,
                where,
                type.getSimpleName() + " has no toString() and no content, so name one of its properties",
                null);
    }

    /** Returns this, or throws a {@link SetupException} if it is known now that {@link #number} cannot work. */
    public KeyExpression expectNumber() {
        return expect(Number.class, "a whole number", wholeNumber(source) != null);
    }

    /** Returns this, or throws a {@link SetupException} if it is known now that {@link #test} cannot work. */
    public KeyExpression expectBoolean() {
        return expect(Boolean.class, "true or false", truth(source) != null);
    }

    /** Returns this, or throws a {@link SetupException} if it is known now that {@link #elements} cannot work. */
    public KeyExpression expectElements() {
        if (isConstant() || parts.size() > 1 || !Elements.mayBeIn(parts.get(0).declaredClass())) {
            throw mistake(source, where, "its value is not a collection, an array or a map", null);
        }
        return this;
    }

    ResolvableType elementType() {
        return Elements.typeIn(parts.get(0).type());
    }

    /**
     * The elements of a collection or an array, or the entries of a map.
     *
     * @throws GuardException as {@link #text} does, and {@code invalid_request} for any other value
     */
    public Iterable<?> elements(Call call) {
        return Elements.of(required(parts.get(0), call))
                .orElseThrow(() -> GuardException.of(Refusal.INVALID_REQUEST, source + " must be a list"));
    }

    private KeyExpression expect(Class<?> wanted, String description, boolean literalFits) {
        Class<?> type = parts.get(0).declaredClass();
        boolean typeFits = wanted.isAssignableFrom(type)
                || type.isAssignableFrom(String.class)
                || parts.get(0).has(Fact.MEETS_OPTIONAL);
        if (isConstant() ? !literalFits : parts.size() > 1 || !typeFits) {
            throw mistake(source, where, "its value is not " + description, null);
        }
        return this;
    }

    /** The value; null if it is null or lies behind a null. A template of several parts gives its {@link #text}. */
    public @Nullable Object value(Call call) {
        return parts.size() == 1 ? evaluate(parts.get(0), contexts.apply(parts.get(0), call)) : text(call);
    }

    /**
     * The value as text, as {@link ValueText} prints it.
     *
     * @throws GuardException if a part is null: why there is no user if it needed one, else {@code invalid_request}
     */
    public String text(Call call) {
        return join(call, false);
    }

    /**
     * Like {@link #text}, but different values never give the same text. In every value but the last, a backslash goes
     * before each backslash and before each character that could be taken for the start of the text that follows.
     * Values that print alike are told apart by {@link Punctuation}.
     */
    public String distinctText(Call call) {
        return join(call, true);
    }

    private String join(Call call, boolean distinct) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < parts.size(); i++) {
            String part = print(parts.get(i), call, distinct);
            text.append(distinct && isValueBeforeAnother(i) ? escape(part, parts.get(i + 1)) : part);
        }
        return text.toString();
    }

    private String print(Part part, Call call, boolean distinct) {
        Object value = required(part, call);
        if (value instanceof String text) {
            return part.has(Fact.MAKES_TEXT) ? ValueText.withoutIdentities(text, call.args()) : text;
        } else if (ValueKinds.hasNothingToPrint(value.getClass())) {
            throw unprintable(value.getClass());
        }
        return distinct ? ValueText.of(value) + Punctuation.markOf(value) : ValueText.of(value);
    }

    private boolean isValueBeforeAnother(int index) {
        if (parts.get(index).isLiteral()) {
            return false;
        }
        return index + 2 < parts.size()
                || (index + 1 < parts.size() && !parts.get(index + 1).isLiteral());
    }

    private static String escape(String value, Part next) {
        String following = next.isLiteral() ? next.source() : "";
        boolean separated = !following.isEmpty() && !following.startsWith("\\");
        String separator = separated ? following.substring(0, 1) : ":";
        return value.replace("\\", "\\\\").replace(separator, "\\" + separator) + (separated ? "" : separator);
    }

    /**
     * The value as a number.
     *
     * @throws GuardException as {@link #text} does, and {@code invalid_request} if it is not a whole number
     */
    public long number(Call call) {
        Object value = required(parts.get(0), call);
        Long number = wholeNumber(parts.size() == 1 ? value.toString() : text(call));
        if (number == null) {
            throw GuardException.of(Refusal.INVALID_REQUEST, source + " must be a whole number");
        }
        return number;
    }

    /** False only if the value is false. So a null, or text that means neither, never skips a check. */
    public boolean test(Call call) {
        return !Boolean.FALSE.equals(truth(String.valueOf(value(call))));
    }

    private Object required(Part part, Call call) {
        CallContext context = contexts.apply(part, call);
        Object value = evaluate(part, context);
        if (value != null) {
            return value;
        }
        throw context.caller().missedUser()
                ? call.request().whyNoUser()
                : GuardException.of(Refusal.INVALID_REQUEST, part.source() + " has no value");
    }

    private @Nullable Object evaluate(Part part, CallContext context) {
        try {
            return Optionals.unwrap(part.expression().getValue(context));
        } catch (RuntimeException e) {
            if (EvaluationFailures.isAbsence(e)) {
                return null;
            }
            // SpEL wraps what a getter throws, such as store_unavailable from that of user.
            GuardException refusal = Causes.find(e, GuardException.class).orElse(null);
            if (refusal != null && (refusal == e || e instanceof EvaluationException)) {
                throw refusal;
            } else if (part.has(Fact.READS_CALL) && EvaluationFailures.comesFromAnOddValue(e)) {
                throw oddValue(part, e);
            }
            throw e instanceof EvaluationException spel ? mistake(source, where, spel.getSimpleMessage(), e) : e;
        }
    }

    /** A wrong expression fails in the same way for every value, so the first failure is logged. Any client can cause it in a correct application, so it is no warning. */
    private GuardException oddValue(Part part, RuntimeException failure) {
        if (!loggedOddValue.getAndSet(true)) {
            log.info(
                    "The expression \"{}\" in {} could not use a caller's value ({}). Such calls get invalid_request,"
                            + " and are not logged again. If valid calls get it, correct the expression.",
                    source,
                    where,
                    EvaluationFailures.describe(failure));
        }
        return GuardException.of(Refusal.INVALID_REQUEST, part.source() + " cannot use the value that was sent");
    }

    private static @Nullable Long wholeNumber(String text) {
        try {
            return text.length() > MAX_NUMBER_LENGTH ? null : new BigDecimal(text.strip()).longValueExact();
        } catch (NumberFormatException | ArithmeticException e) {
            return null;
        }
    }

    private static @Nullable Boolean truth(String text) {
        String word = text.strip();
        return (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) ? Boolean.valueOf(word) : null;
    }

    static SetupException mistake(String source, String where, String reason, @Nullable Throwable cause) {
        return new SetupException(
                "The expression \"" + source + "\" in " + where + " cannot work: " + reason + ".",
                "Correct it. Inside #{...}, #name is a parameter, and ip, user and header['X'] describe the caller.",
                cause);
    }
}
