package dev.guard.spring.session.internal;

import dev.guard.spring.internal.SetupMistakes;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.springframework.http.HttpHeaders;
import org.springframework.web.cors.CorsConfiguration;

/**
 * Recognises a write that a page of another origin made, by headers that browsers set and pages cannot. A WebSocket
 * handshake counts as one: it is a GET, but CORS does not apply to it, and the page can then both read and write.
 */
final class CrossSiteWrites {
    private static final Set<String> READS = Set.of("GET", "HEAD", "OPTIONS");

    private final CorsConfiguration trusted = new CorsConfiguration();

    CrossSiteWrites(String property, List<String> trustedOrigins, SetupMistakes mistakes) {
        for (String text : trustedOrigins) {
            String origin = text.strip();
            if (!origin.matches("(?i)[a-z][a-z0-9+.-]*://[^/*\\s]+/?")) {
                mistakes.add(
                        property + " has '" + origin + "', which is not an origin.",
                        "Give scheme, host and any port, with no path or wildcard, such as https://app.example.com.");
            }
            trusted.addAllowedOrigin(origin);
        }
    }

    boolean includes(TokenRequest request) {
        String origin = request.header(HttpHeaders.ORIGIN);
        boolean handshake = origin != null && isHandshake(request);
        if ((READS.contains(request.method()) && !handshake) || trusted.checkOrigin(origin) != null) {
            return false;
        }
        String site = request.header("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        // Browsers leave that header out over plain HTTP. A caller that sends no Origin either is not a browser.
        // Some leave it out of every handshake, and behind a proxy that ends TLS the request's own scheme is then http.
        return request.isCrossOrigin()
                && !(handshake && ("https://" + request.header(HttpHeaders.HOST)).equalsIgnoreCase(origin));
    }

    private static boolean isHandshake(TokenRequest request) {
        return request.headers(HttpHeaders.UPGRADE).stream()
                .anyMatch(line -> line.toLowerCase(Locale.ROOT).contains("websocket"));
    }
}
