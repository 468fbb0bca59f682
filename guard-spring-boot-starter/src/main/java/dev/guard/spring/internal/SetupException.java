package dev.guard.spring.internal;

import dev.guard.internal.support.Causes;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One or more mistakes in the application's set-up. It stops start-up, and Boot prints each with its cure. */
public final class SetupException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final LinkedHashMap<String, String> mistakes;

    public SetupException(String problem, String cure) {
        this(problem, cure, null);
    }

    public SetupException(String problem, String cure, @Nullable Throwable cause) {
        this(Map.of(problem, cure), cause);
    }

    SetupException(Map<String, String> mistakes) {
        this(mistakes, null);
    }

    private SetupException(Map<String, String> mistakes, @Nullable Throwable cause) {
        super(
                mistakes.entrySet().stream()
                        .map(each -> each.getKey() + " " + each.getValue())
                        .collect(Collectors.joining("\n")),
                cause);
        this.mistakes = new LinkedHashMap<>(mistakes);
    }

    /** Spring wraps what a bean's creation throws. */
    static Optional<SetupException> in(Throwable failure) {
        return Causes.find(failure, SetupException.class);
    }

    /** The cure of each problem, in the order in which they were found. */
    Map<String, String> mistakes() {
        return Collections.unmodifiableMap(mistakes);
    }
}
