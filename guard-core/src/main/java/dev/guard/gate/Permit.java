package dev.guard.gate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.GuardException;
import java.util.Base64;

/**
 * A member's hold on tokens, to be confirmed or released on any node.
 *
 * @param id unique across all gates, and no secret. Keep it with the order, for {@link Gates#refund}
 * @param key the gate's key
 * @param member who buys
 * @param quantity how many tokens, at least 1
 * @param epoch names the run of the gate that issued this permit. Each reset starts another; epochs have no order
 */
public record Permit(String id, String key, String member, int quantity, long epoch) {
    private static final String FORMAT = "p1";
    private static final int PARTS = 6;
    private static final int LONGEST_TEXT = 4096;

    public Permit {
        Bounds.name("permit id", id);
        Bounds.name("key", key);
        Bounds.name("member", member);
        Bounds.range("quantity", quantity, 1, Integer.MAX_VALUE);
    }

    /** For Guard, and for stubs in tests. Making a permit holds nothing. */
    public static Permit of(String id, String key, String member, int quantity, long epoch) {
        return new Permit(id, key, member, quantity, epoch);
    }

    /**
     * Reads what {@link #encode} wrote, ignoring white space around it.
     *
     * @throws GuardException {@code invalid_request} for any other text
     */
    public static Permit decode(String text) {
        String[] parts =
                text.length() > LONGEST_TEXT ? new String[0] : text.strip().split("\\.", -1);
        if (parts.length != PARTS || !parts[0].equals(FORMAT)) {
            throw malformed();
        }
        try {
            return of(
                    unpack(parts[1]),
                    unpack(parts[2]),
                    unpack(parts[3]),
                    Integer.parseInt(parts[4]),
                    Long.parseLong(parts[5]));
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    /**
     * URL-safe text for a queue or another service. It is not signed, so never accept it from a client: whoever can
     * write one can skip the window, the pause and the cooldown.
     */
    public String encode() {
        return FORMAT + '.' + pack(id) + '.' + pack(key) + '.' + pack(member) + '.' + quantity + '.' + epoch;
    }

    private static String pack(String text) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }

    private static String unpack(String part) {
        return new String(Base64.getUrlDecoder().decode(part), UTF_8);
    }

    private static GuardException malformed() {
        return Bounds.invalid("the text is not an encoded permit");
    }

    @Override
    public String toString() {
        return "Permit[" + id + ", " + quantity + " of " + key + " for " + member + "]";
    }
}
