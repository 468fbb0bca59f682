package dev.guard.spring.relay.internal;

import dev.guard.spring.internal.forwarding.ForwardingCheck;
import dev.guard.spring.internal.request.ClientAddress;
import dev.guard.spring.internal.request.RequestView.Addresses;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;

/** Tells a gateway's services who the client is: one address, in place of all that the client or a proxy wrote. */
public final class ClientHeaders {
    private static final String FORWARDED_FOR = "X-Forwarded-For";
    private static final String FORWARDED = "Forwarded";

    private final ClientAddress address;
    private final ForwardingCheck forwarding;

    public ClientHeaders(ClientAddress address, ForwardingCheck forwarding) {
        this.address = address;
        this.forwarding = forwarding;
    }

    /** A copy of the headers that the gateway is about to send, with the client's address. */
    public HttpHeaders addTo(HttpHeaders headers, Addresses arrived) {
        String client = address.exact(
                forwarding.believesAnyone()
                        ? new Addresses(arrived.peer(), arrived.peer(), arrived.forwardedFor())
                        : arrived);
        HttpHeaders sent = new HttpHeaders();
        headers.forEach((name, values) -> values.forEach(value -> sent.add(name, value)));
        sent.set(FORWARDED_FOR, client);
        String forwarded = sent.getFirst(FORWARDED);
        if (forwarded != null) {
            sent.set(FORWARDED, withClient(forwarded, client));
        }
        return sent;
    }

    /** Spring and Netty prefer {@code Forwarded}, and read its first element. That keeps its host and its protocol. */
    private static String withClient(String forwarded, String client) {
        Stream<String> kept = Arrays.stream(
                        StringUtils.tokenizeToStringArray(forwarded.split(",", 2)[0], ";"))
                .filter(pair -> pair.matches("(?i)(by|host|proto)=[^=]*"));
        String node = client.contains(":") ? "\"[" + client + "]\"" : client;
        return Stream.concat(Stream.of("for=" + node), kept).collect(Collectors.joining(";"));
    }
}
