package dev.guard.session.internal;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks one value by the rules of {@link Login} and {@link GuardUser}, which refuse with {@code invalid_request}. */
public final class Names {
    public static final int MAX_ROLES = Login.MAX_ROLES;

    private static final Login ANYONE = Login.of("anyone");

    private Names() {}

    /** In lower case. */
    public static String account(String account) {
        return GuardUser.of(account, ANYONE, "").account();
    }

    static String userId(String id) {
        return Login.of(id).userId();
    }

    /** Sorted and unmodifiable. */
    public static Set<String> roles(Collection<String> roles) {
        return ANYONE.roles(roles).roles();
    }

    public static boolean isRole(String text) {
        try {
            return !roles(List.of(text)).isEmpty();
        } catch (GuardException invalid) {
            return false;
        }
    }

    /** A sorted, unmodifiable copy of a session's data with one value set, or removed if it is null. */
    static Map<String, String> dataWith(Map<String, String> data, String name, @Nullable Object value) {
        return ANYONE.data(data).data(name, value).data();
    }
}
