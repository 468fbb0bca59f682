package dev.guard.session.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.internal.support.Digests;
import io.jsonwebtoken.Header;
import io.jsonwebtoken.JwsHeader;
import io.jsonwebtoken.Jwts;
import io.jsonwebtoken.Locator;
import io.jsonwebtoken.UnsupportedJwtException;
import java.security.Key;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/**
 * The HS256 keys, by id. An id is 48 bits of the secret's digest, so nodes agree on it with nothing to configure. It
 * helps an attacker to guess the secret no more than a token's signature does.
 */
final class SigningKeys implements Locator<Key> {
    private final Map<String, SecretKey> accepted = new HashMap<>();
    private final String signingId;
    private final SecretKey signingKey;

    SigningKeys(List<String> secrets) {
        secrets.forEach(secret -> accepted.put(idOf(secret), keyOf(secret)));
        signingId = idOf(secrets.get(0));
        signingKey = keyOf(secrets.get(0));
    }

    /**
     * The marks of these secrets, by which nodes tell their own sessions from those of an application with another secret on
     * the same Redis. A mark is {@code @} and the first 18 bits of the id that each token shows. Countless secrets share it,
     * so it cannot confirm a guess.
     */
    static String marksOf(List<String> secrets) {
        return secrets.stream()
                .map(secret -> "@" + idOf(secret).substring(0, 3))
                .collect(Collectors.joining());
    }

    String signingId() {
        return signingId;
    }

    SecretKey signingKey() {
        return signingKey;
    }

    /** Accepts HS256 only. Without this check, jjwt would accept any algorithm for which the secret is long enough. */
    @Override
    public Key locate(Header header) {
        if (header instanceof JwsHeader signed && Jwts.SIG.HS256.getId().equals(signed.getAlgorithm())) {
            SecretKey key = signed.getKeyId() == null ? signingKey : accepted.get(signed.getKeyId());
            if (key != null) {
                return key;
            }
        }
        throw new UnsupportedJwtException("Not signed with HS256 and a known key");
    }

    private static SecretKey keyOf(String secret) {
        return new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256");
    }

    private static String idOf(String secret) {
        byte[] digest = Digests.sha256(("guard key id " + secret).getBytes(UTF_8));
        return Base64.getUrlEncoder().encodeToString(digest).substring(0, 8);
    }
}
