package dev.guard.spring.relay.internal;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import java.net.URI;
import java.util.List;
import java.util.Set;

/** The services in {@code guard.auth.relay-to}. An entry with no port stands for every port of its host. */
public final class Destinations {
    private static final Set<String> SCHEMES = Set.of("http", "https", "lb");

    private final List<Address> listed;

    public Destinations(List<String> entries, SetupMistakes mistakes) {
        listed = entries.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .flatMap(entry -> mistakes.attempt(() -> parse(entry)).stream())
                .toList();
    }

    /** People paste an entry from a base URL or from a gateway's route, so it may have a scheme and a final slash. */
    private static Address parse(String entry) {
        URI url;
        try {
            url = URI.create(entry.contains("://") ? entry : "http://" + entry);
        } catch (IllegalArgumentException malformed) {
            throw invalid(entry);
        }
        Address address = Address.of(url);
        if (address == null
                || !SCHEMES.contains(address.scheme())
                || address.port() > 65_535
                || !entry.matches("(\\w+://)?[^/?#@]+/?")) {
            throw invalid(entry);
        }
        return address;
    }

    private static SetupException invalid(String entry) {
        return new SetupException(
                "guard.auth.relay-to has '" + entry.replaceAll("[^/]*@", "...@")
                        + "', which is not a service's name or a host.",
                "List each one in full, with no path, password or wildcard, as in [orders, billing.internal:8443].");
    }

    public boolean has(URI url) {
        Address target = Address.of(url);
        return target != null
                && listed.stream()
                        .anyMatch(entry -> entry.host().equals(target.host())
                                && (entry.port() == Address.NO_PORT || entry.port() == target.effectivePort())
                                && (target.isSecure() || !entry.isSecure()));
    }

    /** Whether a client that is declared under this name, but has a fixed URL, is listed by its name. */
    public boolean hasName(String name, URI declaredUrl, URI url) {
        return Address.sameOrigin(declaredUrl, url)
                && listed.stream()
                        .anyMatch(entry -> entry.host().equalsIgnoreCase(name)
                                && entry.port() == Address.NO_PORT
                                && (!entry.isSecure() || "https".equalsIgnoreCase(url.getScheme())));
    }

    /**
     * Whether tokens that went to one URL may follow its redirect to another. The first URL need not be listed itself,
     * since a load balancer has put an instance's address in the place of the listed name.
     */
    public boolean admitsRedirect(URI from, URI to) {
        return Address.sameOrigin(from, to) || (has(to) && !isDowngrade(from, to));
    }

    static boolean isDowngrade(URI from, URI to) {
        return "https".equalsIgnoreCase(from.getScheme()) && !"https".equalsIgnoreCase(to.getScheme());
    }
}
