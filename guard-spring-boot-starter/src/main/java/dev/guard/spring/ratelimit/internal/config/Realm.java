package dev.guard.spring.ratelimit.internal.config;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Reads the name of the application's set of users. Limits import nothing of the login's, so they bind it themselves. */
final class Realm {
    private Realm() {}

    /** Empty for the default realm. */
    static String of(Environment environment) {
        return Binder.get(environment)
                .bind("guard.auth.realm", String.class)
                .orElse("")
                .strip();
    }
}
