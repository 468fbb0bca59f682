package dev.guard.spring.internal;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Judges each value that Boot binds to Guard's properties. A bad one is added to {@link SetupMistakes} and leaves the
 * default in place, so that binding carries on. Every {@link Duration} is read by {@link Durations}.
 */
public final class PropertyBinding extends AbstractBindHandler {
    /** Boot leaves a placeholder that it cannot resolve in the text. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[^}]*}");

    /** Stands in for a duration, so that Boot resolves its placeholders and converts nothing. */
    private static final Bindable<Object> DURATION_AS_WRITTEN = Bindable.of(Object.class);

    private final SetupMistakes mistakes;
    private final Predicate<Class<?>> isGuards;
    private boolean judging;

    /** The map that was entered last. Boot spells an entry's name as its source does, which may be a variable. */
    private ConfigurationPropertyName map = ConfigurationPropertyName.EMPTY;

    /** @param isGuards picks the properties classes to judge. The application's own are bound as Boot binds them */
    public PropertyBinding(BindHandler parent, SetupMistakes mistakes, Predicate<Class<?>> isGuards) {
        super(parent);
        this.mistakes = mistakes;
        this.isGuards = isGuards;
    }

    /** For code that binds some of Guard's properties by hand. A mistake that is found twice is listed once. */
    public static Binder binder(Environment environment, SetupMistakes mistakes) {
        return Binder.get(environment, new PropertyBinding(BindHandler.DEFAULT, mistakes, type -> true));
    }

    @Override
    @SuppressWarnings("unchecked") // the binder only passes the result on, and onSuccess makes it a Duration
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getType().toClass();
        if (context.getDepth() == 0) {
            judging = isGuards.test(type);
        }
        if (type == Map.class) {
            map = name;
        }
        return judging && type == Duration.class
                ? (Bindable<T>) DURATION_AS_WRITTEN
                : super.onStart(name, target, context);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // an equal target is a property whose type is Object
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (target == DURATION_AS_WRITTEN) {
            String text = result.toString();
            return text.isBlank() || reportsPlaceholder(name, text, context)
                    ? null
                    : super.onSuccess(name, target, context, Durations.read(spelt(name), text));
        }
        if (judging && (result instanceof String || result instanceof Collection)) {
            reportsPlaceholder(name, result.toString(), context);
        }
        return judging && isEmptyGroup(name, result, context) ? null : super.onSuccess(name, target, context, result);
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) throws Exception {
        if (!judging) {
            return super.onFailure(name, target, context, error);
        }
        if (error instanceof SetupException mistake) {
            mistake.mistakes().forEach((problem, cure) -> add(problem, cure, context));
        } else if (error instanceof ConversionFailedException failed && failed.getValue() != null) {
            String text = failed.getValue().toString();
            if (!reportsPlaceholder(name, text, context)) {
                add(
                        spelt(name) + (isSecret(name) ? "" : " is '" + text + "', which") + " cannot be read.",
                        formOf(target),
                        context);
            }
        } else if (!(error instanceof ConverterNotFoundException)) {
            // With no converter, the name is that of a group. Empty, it does no harm, and else its name is the mistake.
            add(
                    spelt(name) + " cannot be read" + (isSecret(name) ? "." : ": " + error.getMessage()),
                    formOf(target),
                    context);
        }
        // For null, Boot would make no bean of a record. Further down, null leaves the default in place.
        return context.getDepth() == 0 && target.getType().toClass().isRecord()
                ? new Binder(List.of()).bindOrCreate(name, target, null)
                : null;
    }

    private boolean reportsPlaceholder(ConfigurationPropertyName name, String text, BindContext context) {
        Matcher placeholder = PLACEHOLDER.matcher(text);
        if (!placeholder.find()) {
            return false;
        }
        // In a secret, what looks like a placeholder may be a part of the secret.
        boolean shown = !isSecret(name) || placeholder.group().equals(text);
        add(
                spelt(name).replaceFirst("\\[\\d+]$", "") + " has " + (shown ? placeholder.group() : "${...}")
                        + ", a placeholder that nothing resolves.",
                isSecret(name)
                        ? "Define that property or variable."
                        : "Define that property or variable, or give it a default, as in ${name:default}.",
                context);
        return true;
    }

    private String spelt(ConfigurationPropertyName name) {
        return (map.isAncestorOf(name) ? map.append(name.subName(map.getNumberOfElements())) : name).toString();
    }

    /** Boot 4 binds a new object for a group with nothing under it, and then needs a setter for that. */
    private static boolean isEmptyGroup(ConfigurationPropertyName name, Object result, BindContext context) {
        ConfigurationProperty property = context.getConfigurationProperty();
        return property != null
                && property.getName().equals(name)
                && !(result instanceof Enum)
                && result.getClass().getName().startsWith("dev.guard.");
    }

    private static boolean isSecret(ConfigurationPropertyName name) {
        return name.toString().contains("secret");
    }

    private static String formOf(Bindable<?> target) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(target.getType().toClass());
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(each ->
                            ((Enum<?>) each).name().toLowerCase(Locale.ROOT).replace('_', '-'))
                    .collect(Collectors.joining(", ", "Choose from ", "."));
        } else if (type == Boolean.class) {
            return "Write true or false.";
        } else if (Number.class.isAssignableFrom(type)) {
            return "Write a whole number, such as 100.";
        }
        return Collection.class.isAssignableFrom(type)
                ? "Write a list of plain values. If you number them, start at 0 and leave no gap."
                : "Correct it.";
    }

    private void add(String problem, String cure, BindContext context) {
        ConfigurationProperty property = context.getConfigurationProperty();
        boolean located = property != null && property.getOrigin() != null;
        mistakes.add(located ? problem + " Its origin: " + property.getOrigin() + "." : problem, cure);
    }
}
