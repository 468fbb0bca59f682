package dev.guard.spring.relay.internal.reactive;

import dev.guard.spring.relay.internal.Destinations;
import dev.guard.spring.relay.internal.Internals;
import dev.guard.spring.relay.internal.Relay;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import reactor.netty.http.client.HttpClientRequest;

/** What the HTTP libraries beneath a {@code WebClient} do on a redirect. Only Reactor Netty asks for the request again. */
final class Connectors {
    private static final String SPRINGS = "org.springframework.http.client.reactive.";

    private Connectors() {}

    /**
     * False once a redirect has led this request away from the listed services. It fails, before anything is sent, if the
     * library might follow a redirect without asking again.
     *
     * @param connector null if it is not known
     */
    static boolean mayCarryTokens(ClientHttpRequest request, @Nullable Object connector, Destinations listed) {
        if (request instanceof ClientHttpRequestDecorator decorator) {
            return mayCarryTokens(decorator.getDelegate(), connector, listed);
        }
        String type = request.getClass().getName();
        if (type.equals(SPRINGS + "ReactorClientHttpRequest")) {
            return ReactorNetty.isStillAmong(listed, request.getNativeRequest());
        }
        boolean followsNone = type.equals(SPRINGS + "JettyClientHttpRequest")
                ? !(Boolean) Internals.call(request.getNativeRequest(), "isFollowRedirects")
                : Internals.read(connector, "httpClient") instanceof HttpClient jdk
                        && jdk.followRedirects() == HttpClient.Redirect.NEVER;
        if (followsNone || type.matches("org\\.springframework\\.(test|mock)\\..*")) {
            return true;
        }
        throw Relay.mayLeak(
                "A WebClient whose requests are of " + request.getClass(),
                "Use Reactor Netty's connector (io.projectreactor.netty:reactor-netty-http), or the JDK's or Jetty's"
                        + " with redirects off.");
    }

    /** A class of its own, so that the rest loads without that library. */
    private static final class ReactorNetty {
        static boolean isStillAmong(Destinations listed, Object nativeRequest) {
            HttpClientRequest request = (HttpClientRequest) nativeRequest;
            List<String> urls = new ArrayList<>(List.of(request.redirectedFrom()));
            urls.add(request.resourceUrl());
            try {
                for (int hop = 1; hop < urls.size(); hop++) {
                    if (!listed.admitsRedirect(URI.create(urls.get(hop - 1)), URI.create(urls.get(hop)))) {
                        return false;
                    }
                }
                return true;
            } catch (IllegalArgumentException notAUrl) {
                return false;
            }
        }
    }
}
