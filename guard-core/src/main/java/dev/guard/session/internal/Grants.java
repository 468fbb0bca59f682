package dev.guard.session.internal;

import dev.guard.session.PermissionSource;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The permissions that one user has been given, some of which may be wildcards. */
public record Grants(Set<String> names) {
    /** A query over a table of menus gives null or blank for a row with no permission, so those are skipped. */
    public static Grants of(@Nullable Collection<String> granted) {
        Set<String> names = new LinkedHashSet<>();
        if (granted != null) {
            for (String name : granted) {
                if (name != null && !name.isBlank()) {
                    names.add(name.strip());
                }
            }
        }
        return new Grants(Collections.unmodifiableSet(names));
    }

    public boolean cover(String permission) {
        return names.contains(permission) || PermissionSource.covers(names, permission);
    }
}
