package dev.guard.spring.internal;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;

/** Recognizes the types of optional libraries by name, so that none of them has to be loaded. */
public final class Supertypes {
    private Supertypes() {}

    /** A type, and all that it extends or implements. */
    public static Stream<Class<?>> of(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Supertypes::of)).distinct();
    }

    /** Whether the type is, extends or implements one of these. Each refused call asks, so it builds no stream. */
    public static boolean isOneOf(Set<String> classNames, Class<?> type) {
        for (Class<?> implemented : type.getInterfaces()) {
            if (isOneOf(classNames, implemented)) {
                return true;
            }
        }
        Class<?> parent = type.getSuperclass();
        return classNames.contains(type.getName()) || (parent != null && isOneOf(classNames, parent));
    }
}
