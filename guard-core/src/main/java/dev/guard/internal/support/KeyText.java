package dev.guard.internal.support;

import java.nio.ByteBuffer;
import java.util.Base64;

/**
 * Turns users' text into part of a Redis key. Different texts give different parts, a part is at most 64 characters,
 * and none holds a brace, so no caller can choose a Cluster slot. Plain text stays readable; anything else becomes
 * {@code #} and a digest. Stored keys depend on this mapping, so it cannot change.
 */
public final class KeyText {
    private static final int MAX_PLAIN_LENGTH = 64;
    private static final int DIGEST_CHARACTERS = 27; // 162 bits

    private KeyText() {}

    /** A part with no colon in it, so that more may follow. */
    public static String segment(String text) {
        return text.indexOf(':') < 0 ? tail(text) : digest(text);
    }

    /** The last part of a key, or one that a closing brace ends. It keeps its colons. */
    public static String tail(String text) {
        if (text.isEmpty() || text.length() > MAX_PLAIN_LENGTH) {
            return digest(text);
        }
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '{' || c == '}' || c == '#' || c <= ' ' || Character.isISOControl(c) || Character.isSurrogate(c)) {
                return digest(text);
            }
        }
        return text;
    }

    private static String digest(String text) {
        // Not UTF-8, which would turn every unpaired surrogate into the same question mark.
        ByteBuffer units = ByteBuffer.allocate(text.length() * Character.BYTES);
        units.asCharBuffer().put(text);
        String digest = Base64.getUrlEncoder().encodeToString(Digests.sha256(units.array()));
        return "#" + digest.substring(0, DIGEST_CHARACTERS);
    }
}
