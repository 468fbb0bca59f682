package dev.guard.internal.support;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** {@link MessageDigest} for the algorithms that every JVM has, without the checked exception. */
public final class Digests {
    private Digests() {}

    public static byte[] sha256(byte[] input) {
        return of("SHA-256", input);
    }

    public static byte[] of(String algorithm, byte[] input) {
        try {
            return MessageDigest.getInstance(algorithm).digest(input);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
