package dev.guard.internal.support;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks a failure's chain of causes. */
public final class Causes {
    /** Causes can form a loop, so the walk has an end. */
    private static final int MAX_DEPTH = 32;

    private Causes() {}

    /** The failure itself and then its causes, outermost first. Empty for null. */
    public static Stream<Throwable> of(@Nullable Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
    }

    /** The outermost of this type among the failure and its causes. */
    public static <T extends Throwable> Optional<T> find(@Nullable Throwable failure, Class<T> type) {
        return of(failure).filter(type::isInstance).map(type::cast).findFirst();
    }
}
