package dev.guard.spring.relay.internal.config;

import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.relay.internal.Relay;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/**
 * The relay, for adapters that are made before the application's beans. It has been fetched by the end of start-up, so a
 * bad setting stops start-up, and a client still works while the application shuts down.
 */
final class LazyRelay implements SetupCheck {
    static final String TARGET = "guardRelay";

    private final SingletonSupplier<Relay> relay;

    LazyRelay(BeanFactory beans) {
        relay = SingletonSupplier.of(() -> beans.getBean(TARGET, Relay.class));
    }

    Relay get() {
        return relay.obtain();
    }

    @Override
    public void run() {
        get();
    }
}
