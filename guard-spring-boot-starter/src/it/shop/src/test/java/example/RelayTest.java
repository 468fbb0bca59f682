package example;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.web.client.RestTemplateBuilder;
import org.springframework.http.client.BufferingClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.JettyClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** The relay finds Boot's builders by name and reaches into Spring's requests, so no linkage check covers it. */
class RelayTest {
    private final List<String> requests = new CopyOnWriteArrayList<>();

    @Test
    void onEveryHttpLibraryATokenReachesTheListedServiceAndDoesNotFollowItsRedirect() throws Exception {
        HttpServer stranger = server("stranger", null);
        HttpServer listed = server("listed", urlOf(stranger));
        String url = urlOf(listed);
        JettyClientHttpRequestFactory jetty = new JettyClientHttpRequestFactory();
        jetty.afterPropertiesSet();
        HttpClient jdk = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build();
        var netty = reactor.netty.http.client.HttpClient.create().followRedirect(true);
        List<ClientHttpRequestFactory> factories = List.of(
                new BufferingClientHttpRequestFactory(new SimpleClientHttpRequestFactory()),
                new JdkClientHttpRequestFactory(jdk),
                new HttpComponentsClientHttpRequestFactory(),
                new ReactorClientHttpRequestFactory(netty),
                jetty);
        try {
            relayingTo(url).run(context -> {
                for (ClientHttpRequestFactory factory : factories) {
                    RestClient client = context.getBean(RestClient.Builder.class)
                            .requestFactory(factory)
                            .build();
                    assertRelayed(
                            factory, () -> client.get().uri(url).retrieve().toBodilessEntity());
                }
                assertRelayed(
                        "RestTemplate",
                        () -> context.getBean(RestTemplateBuilder.class).build().getForEntity(url, Void.class));
                WebClient client = context.getBean(WebClient.Builder.class)
                        .clientConnector(new ReactorClientHttpConnector(netty))
                        .build();
                assertRelayed(
                        "WebClient",
                        () -> client.get()
                                .uri(url)
                                .retrieve()
                                .toBodilessEntity()
                                .block());
            });
        } finally {
            jetty.destroy();
            listed.stop(0);
            stranger.stop(0);
        }
    }

    private static ApplicationContextRunner relayingTo(String url) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                                .filter(name -> name.matches(
                                        "dev\\.guard\\..*|.*\\.(RestClient|RestTemplate|WebClient)AutoConfiguration"))
                                .map(name -> ClassUtils.resolveClassName(name, null))
                                .toArray(Class<?>[]::new)))
                .withPropertyValues(
                        "spring.application.name=shop",
                        "guard.store=memory",
                        "guard.auth.secret=0123456789abcdef0123456789abcdef-relay",
                        "guard.auth.relay-to=" + url);
    }

    private void assertRelayed(Object client, Runnable call) {
        requests.clear();
        call.run();
        assertThat(requests).as("%s", client).containsExactly("listed, with a token", "stranger");
    }

    private HttpServer server(String name, String redirect) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(name + (exchange.getRequestHeaders().containsKey("Guard-Service") ? ", with a token" : ""));
            if (redirect != null) {
                exchange.getResponseHeaders().set("Location", redirect);
            }
            exchange.sendResponseHeaders(redirect == null ? 200 : 302, -1);
            exchange.close();
        });
        server.start();
        return server;
    }

    private static String urlOf(HttpServer server) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }
}
