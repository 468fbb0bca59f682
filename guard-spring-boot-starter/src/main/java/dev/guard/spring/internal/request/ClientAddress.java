package dev.guard.spring.internal.request;

import dev.guard.spring.internal.SetupException;
import inet.ipaddr.AddressStringException;
import inet.ipaddr.HostName;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.IPAddressStringParameters;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds who sent a request, believing {@code X-Forwarded-For} only as far as trusted proxies wrote it. */
public final class ClientAddress {
    /** A subscriber gets a whole /64, and can send from any address in it. */
    private static final int IPV6_PREFIX_LENGTH = 64;

    private static final int MAX_ADDRESS_LENGTH = 100;
    private static final String UNKNOWN = "unknown";

    /** Otherwise a range cut short, such as 10.1, would be read as the address 10.0.0.1. */
    private static final IPAddressStringParameters NO_SHORT_FORMS = new IPAddressStringParameters.Builder()
            .allow_inet_aton(false)
            .allowSingleSegment(false)
            .toParams();

    /** NAT64's well-known prefix (RFC 6052) and the older one of SIIT (RFC 2765). The last 32 bits are the client. */
    private static final List<IPAddress> TRANSLATED_IPV4 = List.of(range("64:ff9b::/96"), range("::ffff:0:0:0/96"));

    /** NAT64 inside one network (RFC 8215). Its operator chooses which bits are the client, so all of them count. */
    private static final IPAddress LOCAL_NAT64 = range("64:ff9b:1::/48");

    private final List<IPAddress> trusted;

    public ClientAddress(List<String> trustedProxies) {
        this.trusted = trustedProxies.stream()
                .filter(range -> !range.isBlank())
                .map(ClientAddress::range)
                .toList();
    }

    private static IPAddress range(String text) {
        try {
            IPAddress range = new IPAddressString(text.strip(), NO_SHORT_FORMS).toAddress();
            if (range != null) {
                return range.toPrefixBlock();
            }
            throw notARange(text, null);
        } catch (AddressStringException e) {
            throw notARange(text, e);
        }
    }

    private static SetupException notARange(String text, @Nullable Throwable cause) {
        return new SetupException(
                "guard.rate-limit.trusted-proxies has \"" + text + "\", which is not an address or a range.",
                "Write addresses such as 10.0.0.7, or ranges such as 10.0.0.0/8 and fd00::/8.",
                cause);
    }

    /** An IPv4 address, an IPv6 /64, or {@code unknown} if the container reports something else. */
    public String of(RequestView.Addresses addresses) {
        IPAddress client = find(addresses);
        return client == null ? UNKNOWN : subscriberOf(client).toCanonicalString();
    }

    /** The client's own address, and not its network; or {@code unknown}. */
    public String exact(RequestView.Addresses addresses) {
        IPAddress client = find(addresses);
        return client == null ? UNKNOWN : client.toCanonicalString();
    }

    public boolean hasProxies() {
        return !trusted.isEmpty();
    }

    private @Nullable IPAddress find(RequestView.Addresses addresses) {
        return hasProxies() ? behindProxies(addresses) : parse(addresses.reported());
    }

    /** An IPv6 address that only carries an IPv4 client counts as that client: its /64 may be shared by millions. */
    private static IPAddress subscriberOf(IPAddress address) {
        if (!(address instanceof IPv6Address six) || LOCAL_NAT64.contains(address)) {
            return address;
        }
        if (TRANSLATED_IPV4.stream().anyMatch(range -> range.contains(six))) {
            return six.getEmbeddedIPv4Address();
        }
        if (six.isTeredo()) {
            // RFC 4380 stores the client's address with every bit inverted.
            return new IPv4Address(~six.getEmbeddedIPv4Address().intValue());
        }
        return six.is6To4() ? six.get6To4IPv4Address() : six.toPrefixBlock(IPV6_PREFIX_LENGTH);
    }

    /** Each proxy appends its own peer, so the client is the first address from the right that is not a trusted proxy. */
    private @Nullable IPAddress behindProxies(RequestView.Addresses addresses) {
        IPAddress client = parse(addresses.peer());
        List<String> hops = HeaderLists.elementsOf(addresses.forwardedFor());
        for (int i = hops.size() - 1; i >= 0 && client != null && isTrusted(client); i--) {
            IPAddress hop = parse(hops.get(i));
            if (hop == null) {
                break;
            }
            client = hop;
        }
        return client;
    }

    private boolean isTrusted(IPAddress address) {
        return trusted.stream().anyMatch(range -> range.contains(address));
    }

    /** Takes a port, brackets and a zone too, and never asks DNS. */
    private static @Nullable IPAddress parse(@Nullable String text) {
        if (text == null || text.isBlank() || text.length() > MAX_ADDRESS_LENGTH) {
            return null;
        }
        IPAddress address = new HostName(text.strip()).asAddress();
        if (address == null || address.isMultiple() || address.isPrefixed()) {
            return null;
        }
        if (address instanceof IPv6Address six) {
            return six.isIPv4Mapped() ? six.getEmbeddedIPv4Address() : six.removeZone();
        }
        return address;
    }
}
