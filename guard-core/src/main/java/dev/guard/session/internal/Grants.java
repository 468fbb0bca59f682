package dev.guard.session.internal;

import dev.guard.internal.support.LogText;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The permissions that one user has been given, some of which may be wildcards. */
public final class Grants {
    private static final Logger log = LoggerFactory.getLogger(Grants.class);
    private static final AtomicBoolean warned = new AtomicBoolean();

    private final Set<String> names = new LinkedHashSet<>();

    private Grants() {}

    /** A query over a table of menus gives null or blank for a row with no permission, so those are skipped. */
    public static Grants of(@Nullable Collection<String> granted) {
        Grants grants = new Grants();
        if (granted != null) {
            for (String name : granted) {
                if (name != null && !name.isBlank()) {
                    grants.add(name.strip());
                }
            }
        }
        return grants;
    }

    private void add(String name) {
        names.add(name);
        int star = name.indexOf('*');
        boolean wildcard = name.equals("*") || (star == name.length() - 1 && name.endsWith(":*"));
        if (((star >= 0 && !wildcard) || name.contains(",")) && !warned.getAndSet(true)) {
            log.warn(
                    "The PermissionSource gave '{}', which is compared as it is written. Give one permission in each"
                            + " string. The only wildcards are * alone and a final :*, as in order:*.",
                    LogText.of(name));
        }
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(names);
    }

    public boolean cover(String permission) {
        if (names.contains(permission) || names.contains("*")) {
            return true;
        }
        for (int colon = permission.indexOf(':'); colon >= 0; colon = permission.indexOf(':', colon + 1)) {
            if (names.contains(permission.substring(0, colon + 1) + "*")) {
                return true;
            }
        }
        return false;
    }
}
