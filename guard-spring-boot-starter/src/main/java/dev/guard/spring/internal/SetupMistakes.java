package dev.guard.spring.internal;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;

/**
 * Gathers the mistakes in an application's set-up, so that one failed start lists them all. There is one for each
 * application context.
 *
 * <p>Code that finds a mistake adds it and carries on. Once all singletons exist, every {@link SetupCheck} runs, and
 * start-up stops if anything was added. That is before the web server starts, so no request meets what carried on.
 * Code that cannot carry on throws a {@link SetupException}, and the report then has what was added so far too.
 */
public final class SetupMistakes {
    /** The cure of each problem. A problem that is found twice is listed once. */
    private final Map<String, String> found = new LinkedHashMap<>();

    private boolean judged;

    /** For code that is given no beans, such as a {@code BeanFactoryPostProcessor}. It may be called that early. */
    public static SetupMistakes of(BeanFactory beans) {
        return beans.getBean(SetupAutoConfiguration.MISTAKES, SetupMistakes.class);
    }

    /**
     * Notes a mistake, which will stop start-up.
     *
     * @param problem a sentence that names the place, and what goes wrong there
     * @param cure a sentence that says what to do
     * @throws SetupException if start-up is over, as for a prototype bean's class that is first seen at a call
     */
    public synchronized void add(String problem, String cure) {
        if (judged) {
            throw new SetupException(problem, cure);
        }
        found.putIfAbsent(problem, cure);
    }

    /** False once start-up is bound to fail. It should then leave no trace in a store, since the settings are in doubt. */
    public synchronized boolean isEmpty() {
        return found.isEmpty();
    }

    /** Runs a step, and adds the mistake if it throws one, also inside a bean's creation. Any other failure passes. */
    public void check(Runnable step) {
        attempt(() -> {
            step.run();
            return true;
        });
    }

    /** As {@link #check}, for a step with a result. It is empty after a mistake. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (RuntimeException failure) {
            SetupException.in(failure).orElseThrow(() -> failure).mistakes().forEach(this::add);
            return Optional.empty();
        }
    }

    /** Ends the gathering, and gives all that was found as one exception. A second call gives nothing. */
    public synchronized Optional<SetupException> judge() {
        boolean report = !judged && !found.isEmpty();
        judged = true;
        return report ? Optional.of(new SetupException(found)) : Optional.empty();
    }
}
