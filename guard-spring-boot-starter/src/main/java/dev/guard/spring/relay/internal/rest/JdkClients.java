package dev.guard.spring.relay.internal.rest;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.net.http.HttpClient;

/** The JDK's client follows redirects for all its requests or for none, so each one that does gets a twin that does not. */
final class JdkClients {
    private static final LoadingCache<HttpClient, HttpClient> TWINS =
            Caffeine.newBuilder().weakKeys().build(JdkClients::twinOf);

    private JdkClients() {}

    static HttpClient withoutRedirects(HttpClient client) {
        return TWINS.get(client);
    }

    private static HttpClient twinOf(HttpClient client) {
        HttpClient.Builder twin = HttpClient.newBuilder()
                .version(client.version())
                .sslContext(client.sslContext())
                .sslParameters(client.sslParameters());
        client.connectTimeout().ifPresent(twin::connectTimeout);
        client.proxy().ifPresent(twin::proxy);
        client.authenticator().ifPresent(twin::authenticator);
        client.cookieHandler().ifPresent(twin::cookieHandler);
        client.executor().ifPresent(twin::executor);
        return twin.build();
    }
}
