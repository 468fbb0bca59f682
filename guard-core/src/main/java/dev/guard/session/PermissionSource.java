package dev.guard.session;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Says what a user may do, for {@code @RequireLogin(permissions = ...)}. Declare one bean of this type.
 *
 * <p>A grant of {@code order:*} covers {@code order:refund} and all below it, and {@code *} covers everything. Any other
 * grant covers only the permission that is spelled the same, in the same letter case.
 *
 * @since 0.2.0
 */
@FunctionalInterface
public interface PermissionSource {

    /**
     * The user's grants. Where there are several types of account, look at {@link GuardUser#account()} as well as the id.
     *
     * <p>Guard asks at most once in a request and keeps no answer, so a change counts from the next request. It never
     * asks on an event loop, so this may block. If this throws, the request fails.
     */
    Collection<String> permissionsOf(GuardUser user);

    /** Whether the user's grants cover this permission, for a check in your own code. It asks on the calling thread. */
    default boolean allows(GuardUser user, String permission) {
        return covers(permissionsOf(user), permission);
    }

    /**
     * Whether any of these grants covers the permission. Spaces around either do not count. Null and blank grants, which a
     * query over a table of menus may give, cover nothing.
     *
     * @since 0.3.0
     */
    static boolean covers(@Nullable Collection<String> grants, String permission) {
        String wanted = permission.strip();
        return grants != null
                && grants.stream()
                        .filter(grant -> grant != null && !grant.isBlank())
                        .map(String::strip)
                        .anyMatch(grant -> grant.equals(wanted)
                                || grant.equals("*")
                                || (grant.endsWith(":*") && wanted.regionMatches(0, grant, 0, grant.length() - 1)));
    }
}
