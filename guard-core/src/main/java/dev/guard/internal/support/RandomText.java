package dev.guard.internal.support;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Base64;

/** Unguessable text, drawn without blocking. */
public final class RandomText {
    private static final SecureRandom RANDOM = generator();

    private RandomText() {}

    /** The default generator reads a device file again and again. This one reads it for its seed, on first use. */
    private static SecureRandom generator() {
        try {
            return SecureRandom.getInstance("DRBG");
        } catch (NoSuchAlgorithmException onlyOtherProviders) {
            return new SecureRandom();
        }
    }

    /** Reads the seed now, so that an event loop does not have to. */
    public static void seed() {
        RANDOM.nextBytes(new byte[1]);
    }

    /** 128 bits in URL-safe Base64. */
    public static String next() {
        byte[] bits = new byte[16];
        RANDOM.nextBytes(bits);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bits);
    }
}
