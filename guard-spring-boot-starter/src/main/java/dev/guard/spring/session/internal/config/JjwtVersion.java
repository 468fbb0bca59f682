package dev.guard.spring.session.internal.config;

import dev.guard.spring.internal.SetupException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Finds a jjwt from before 0.12, which would otherwise show as a {@code NoSuchMethodError}. */
final class JjwtVersion {
    private static final String ONLY_IN_NEW = "io.jsonwebtoken.Jwts$SIG";

    /** 0.9 is another artifact with the same packages, so it can stand beside the new one and shadow it. */
    private static final String ONLY_IN_OLD = "io.jsonwebtoken.impl.crypto.MacProvider";

    private JjwtVersion() {}

    static void check(@Nullable ClassLoader loader) {
        if (!ClassUtils.isPresent(ONLY_IN_NEW, loader) || ClassUtils.isPresent(ONLY_IN_OLD, loader)) {
            throw new SetupException(
                    "Guard's login needs jjwt 0.12 or later, but an older jjwt is on the class path.",
                    "Remove or exclude io.jsonwebtoken:jjwt 0.9, and any older version that you pin for jjwt-api,"
                            + " jjwt-impl or jjwt-jackson. \"mvn dependency:tree -Dincludes=io.jsonwebtoken\" shows"
                            + " where it comes from.");
        }
    }
}
