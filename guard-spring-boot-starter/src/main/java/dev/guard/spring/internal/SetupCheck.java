package dev.guard.spring.internal;

/**
 * A bean that looks for mistakes in the set-up once all singletons exist. It adds them to {@link SetupMistakes}, or
 * throws one. The other checks run either way.
 */
@FunctionalInterface
public interface SetupCheck {
    void run();
}
