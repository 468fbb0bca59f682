package dev.guard.spring.test.internal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.spring.session.internal.Permissions;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The permissions that tests have stated for their users. */
public final class TestPermissions implements Permissions.Stated {
    /** Weak keys are compared by identity, so two tests' users with one id stay apart. */
    private static final Cache<GuardUser, List<String>> stated =
            Caffeine.newBuilder().weakKeys().build();

    /** A user with no session. One with no permissions stated gets those of the application's source. */
    public static GuardUser user(String account, Login login, String... permissions) {
        GuardUser user = GuardUser.of(account, login, "test");
        if (permissions.length > 0) {
            stated.put(user, List.of(permissions));
        }
        return user;
    }

    @Override
    public @Nullable Collection<String> permissionsOf(GuardUser user) {
        return stated.asMap().get(user);
    }
}
