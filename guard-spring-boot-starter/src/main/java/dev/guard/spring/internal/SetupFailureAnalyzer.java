package dev.guard.spring.internal;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Prints every mistake of a failed start with its cure, and without the stack of bean creations around it. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class SetupFailureAnalyzer implements FailureAnalyzer {
    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        Map<String, String> mistakes = new LinkedHashMap<>();
        Arrays.stream(failure.getSuppressed())
                .flatMap(earlier -> SetupException.in(earlier).stream())
                .forEach(earlier -> mistakes.putAll(earlier.mistakes()));
        Optional<SetupException> thrown = SetupException.in(failure);
        thrown.ifPresent(last -> mistakes.putAll(last.mistakes()));
        if (mistakes.isEmpty()) {
            return null;
        }
        if (thrown.isEmpty()) {
            mistakes.put(
                    "Start-up then failed with " + NestedExceptionUtils.getMostSpecificCause(failure),
                    "This may follow from a mistake above. If it does not, the next start shows it in full.");
        }
        if (mistakes.size() == 1) {
            Map.Entry<String, String> only = mistakes.entrySet().iterator().next();
            return new FailureAnalysis(only.getKey(), only.getValue(), failure);
        }
        StringBuilder list = new StringBuilder("Guard found " + mistakes.size() + " mistakes in the set-up.");
        int number = 0;
        for (Map.Entry<String, String> each : mistakes.entrySet()) {
            list.append("%n%n%d. %s%n   %s".formatted(++number, each.getKey(), each.getValue()));
        }
        return new FailureAnalysis(list.toString(), "Correct each of them, and start again.", failure);
    }
}
