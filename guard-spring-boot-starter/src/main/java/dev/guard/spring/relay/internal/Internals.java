package dev.guard.spring.relay.internal;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;

/** Reaches into HTTP clients, since Spring has no API that says whether one request may follow a redirect. */
public final class Internals {
    private Internals() {}

    /** The value at the end of a chain of fields; null if any of them is missing or null. */
    public static @Nullable Object read(@Nullable Object owner, String... fields) {
        Object value = owner;
        for (String name : fields) {
            Field field = value == null ? null : ReflectionUtils.findField(value.getClass(), name);
            value = field != null && field.trySetAccessible() ? ReflectionUtils.getField(field, value) : null;
        }
        return value;
    }

    /**
     * A new object of the same class, from its longest constructor. Each argument is the given one of that name, else the
     * original's field of that name, else its field of that type.
     */
    public static Object copy(Object original, Map<String, Object> changed) {
        Constructor<?> constructor = Collections.max(
                List.of(original.getClass().getDeclaredConstructors()),
                Comparator.comparingInt(Constructor::getParameterCount));
        List<Parameter> parameters = List.of(constructor.getParameters());
        if (!parameters.stream().map(Parameter::getName).toList().containsAll(changed.keySet())) {
            throw unknown(original, changed.keySet());
        }
        List<@Nullable Object> arguments = new ArrayList<>();
        for (Parameter parameter : parameters) {
            Object given = changed.get(parameter.getName());
            arguments.add(
                    given != null
                            ? given
                            : read(original, fieldFor(parameter, original).getName()));
        }
        return BeanUtils.instantiateClass(constructor, arguments.toArray());
    }

    private static Field fieldFor(Parameter parameter, Object original) {
        Field field = ReflectionUtils.findField(original.getClass(), parameter.getName(), parameter.getType());
        field = field != null ? field : ReflectionUtils.findField(original.getClass(), null, parameter.getType());
        if (field == null) {
            throw unknown(original, parameter.getName());
        }
        return field;
    }

    /** If Spring renames a field, the call fails, which is better than a token that goes astray. */
    public static Object part(Object owner, String field) {
        Object value = read(owner, field);
        if (value == null) {
            throw unknown(owner, field);
        }
        return value;
    }

    private static IllegalStateException unknown(Object owner, Object missing) {
        return new IllegalStateException(
                "Guard cannot relay tokens through this version of " + owner.getClass() + ": it has no " + missing);
    }

    /** Calls a getter of a library that Guard is not compiled against. */
    public static Object call(Object target, String name) {
        return invoke(ReflectionUtils.findMethod(target.getClass(), name), target);
    }

    /** Calls a builder's method of a library that Guard is not compiled against. */
    public static Object call(Object target, String name, boolean value) {
        return invoke(ReflectionUtils.findMethod(target.getClass(), name, boolean.class), target, value);
    }

    private static Object invoke(@Nullable Method method, Object target, Object... arguments) {
        ReflectionUtils.makeAccessible(Objects.requireNonNull(method));
        return Objects.requireNonNull(ReflectionUtils.invokeMethod(method, target, arguments));
    }
}
