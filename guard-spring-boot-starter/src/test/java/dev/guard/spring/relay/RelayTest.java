package dev.guard.spring.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.spring.relay.Clients.Sender;
import dev.guard.spring.relay.Peer.Seen;
import dev.guard.spring.testing.WebApp;
import feign.Client;
import feign.Request;
import feign.Response;
import feign.Target;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.autoconfigure.http.client.HttpClientAutoConfiguration;
import org.springframework.boot.autoconfigure.http.client.reactive.ClientHttpConnectorAutoConfiguration;
import org.springframework.boot.autoconfigure.web.client.RestClientAutoConfiguration;
import org.springframework.boot.autoconfigure.web.client.RestTemplateAutoConfiguration;
import org.springframework.boot.autoconfigure.web.reactive.function.client.WebClientAutoConfiguration;
import org.springframework.boot.http.client.ClientHttpRequestFactorySettings;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.support.HttpRequestWrapper;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** The user's token travels in a header that no HTTP library knows, so only Guard can keep it from a stranger. */
class RelayTest {
    private static final String USER = "X-Token";
    private static final String SERVICE = "Guard-Service";

    private static Peer listed;
    private static Peer alsoListed;
    private static Peer stranger;
    private static WebApp app;
    private static Clients clients;
    private static Map<String, Sender> senders;
    private static String ann;

    @RestController
    static class Orders {
        volatile Supplier<Object> work;

        @GetMapping("/work")
        Object work() {
            return work.get();
        }

        @GetMapping("/later")
        Mono<?> later() {
            return (Mono<?>) work.get();
        }
    }

    @BeforeAll
    static void start() throws Exception {
        listed = new Peer();
        alsoListed = new Peer();
        stranger = new Peer();
        app = WebApp.of(Orders.class)
                .withAutoConfiguration(
                        HttpClientAutoConfiguration.class,
                        RestClientAutoConfiguration.class,
                        RestTemplateAutoConfiguration.class,
                        ClientHttpConnectorAutoConfiguration.class,
                        WebClientAutoConfiguration.class)
                .withBean(RestTemplate.class, RestTemplate::new)
                .with(
                        "spring.application.name=orders",
                        "guard.auth.secret=0123456789abcdef0123456789abcdef-relay",
                        "guard.auth.header.name=" + USER,
                        "guard.auth.relay-to=tickets, " + listed.address() + "," + alsoListed.address())
                .start();
        clients = new Clients(app.context());
        senders = clients.all();
        ann = app.bean(Sessions.class).login(Login.of("ann")).accessToken();
    }

    @AfterAll
    static void stop() throws Exception {
        clients.close();
        app.close();
        Stream.of(listed, alsoListed, stranger).forEach(Peer::close);
    }

    @BeforeEach
    void forget() {
        Stream.of(listed, alsoListed, stranger).forEach(peer -> peer.seen.clear());
    }

    static Stream<Named<Sender>> everyClient() {
        return senders.entrySet().stream().map(each -> Named.of(each.getKey(), each.getValue()));
    }

    /** Runs the call while the application serves a request of Ann's, and expects this status from it. */
    private static void asAnn(int status, Supplier<Object> call) {
        app.bean(Orders.class).work = call;
        assertThat(app.http().header(USER, "Bearer " + ann).get("/work").body()).isEqualTo("" + status);
    }

    private static void assertHasBothTokens(Seen request) {
        assertThat(request.header(USER)).containsExactly("Bearer " + ann);
        assertThat(request.header(SERVICE))
                .map(app.bean(ServiceTokens.class)::verify)
                .containsExactly("orders");
    }

    private static void assertHasNoToken(Seen request) {
        assertThat(request.headers().values().toString()).doesNotContain("eyJ");
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aListedServiceGetsBothTokensAndAnotherGetsNone(Sender client) {
        asAnn(200, () -> client.send(listed.url("/"), Map.of(), "an order"));
        asAnn(200, () -> client.get(stranger.url("/")));

        assertHasBothTokens(listed.last());
        assertThat(listed.last().body()).isEqualTo("an order");
        assertHasNoToken(stranger.last());
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aJobSendsOnlyTheServiceToken(Sender client) {
        asAnn(200, () -> client.get(listed.url("/")));
        client.get(listed.url("/"));

        assertThat(listed.last().header(USER)).isEmpty();
        assertThat(listed.last().header(SERVICE)).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aHeaderThatTheCallerSetStays(Sender client) {
        asAnn(200, () -> client.send(listed.url("/"), Map.of("x-token", "mine"), ""));
        assertThat(listed.last().header(USER)).containsExactly("mine");
        assertThat(listed.last().header(SERVICE)).hasSize(1);

        asAnn(200, () -> client.send(listed.url("/"), Map.of("guard-service", "mine"), ""));
        assertThat(listed.last().header(SERVICE)).containsExactly("mine");
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aRedirectToAStrangerIsFollowedWithoutTokensEvenIfItComesBack(Sender client) {
        for (int status : List.of(301, 302, 307)) {
            asAnn(200, () -> client.get(listed.redirect(status, stranger.redirect(status, listed.url("/back")))));

            assertHasNoToken(stranger.last());
            assertThat(listed.last().path()).isEqualTo("/back");
            assertHasNoToken(listed.last());
        }
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void tokensFollowARedirectAmongTheListedServices(Sender client) {
        asAnn(
                200,
                () -> client.get(listed.redirect(
                        302, listed.redirect(302, alsoListed.url("/")).getPath())));

        assertThat(listed.seen).hasSize(2).allSatisfy(RelayTest::assertHasBothTokens);
        assertHasBothTokens(alsoListed.last());
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aStrangersRedirectToAListedServiceGainsNoToken(Sender client) {
        asAnn(200, () -> client.get(stranger.redirect(302, listed.url("/"))));

        assertHasNoToken(listed.last());
    }

    @Test
    void aRedirectKeepsThePostOnlyWhereItsStatusSaysSoAndLeavesCredentialsBehind() {
        Map<String, String> headers = Map.of("Authorization", "Basic x", "Cookie", "a=b", "X-Trace", "7");
        for (String name : List.of("RestClient as Boot makes it", "Feign on Apache")) {
            Sender client = senders.get(name);

            asAnn(200, () -> client.send(listed.redirect(308, stranger.url("/")), headers, "an order"));
            assertThat(stranger.last().method() + " " + stranger.last().body()).isEqualTo("POST an order");
            assertThat(stranger.last().headers()).containsKey("X-trace").doesNotContainKeys("Authorization", "Cookie");

            asAnn(200, () -> client.send(listed.redirect(303, "/done"), headers, "an order"));
            assertThat(listed.last().method() + " " + listed.last().body()).isEqualTo("GET ");
            assertThat(listed.last().header("Cookie")).containsExactly("a=b");

            assertThatThrownBy(() -> client.get(listed.url("/loop"))).hasMessageContaining("more than 20 times");
            assertThat(client.get(listed.redirect(302, "mailto:ann"))).isEqualTo(302);
        }
    }

    @Test
    void aClientThatFollowsNoRedirectStillFollowsNone() {
        Stream.of(
                        clients.on(new JdkClientHttpRequestFactory()),
                        clients.on(new HttpComponentsClientHttpRequestFactory(
                                HttpClients.custom().disableRedirectHandling().build())),
                        Clients.of(clients.restTemplate()
                                .redirects(ClientHttpRequestFactorySettings.Redirects.DONT_FOLLOW)
                                .build()),
                        Clients.of(clients.feign()
                                .options(new Request.Options(1, TimeUnit.MINUTES, 1, TimeUnit.MINUTES, false))
                                .target(Clients.Api.class, "http://tickets")))
                .forEach(client -> asAnn(302, () -> client.get(listed.redirect(302, stranger.url("/")))));

        assertThat(stranger.seen).isEmpty();
    }

    @Test
    void aRestTemplateBeanRelaysEvenAfterItsInterceptorsAreRemoved() {
        RestTemplate template = app.bean(RestTemplate.class);
        template.setInterceptors(List.of());

        asAnn(302, () -> Clients.of(template).get(listed.redirect(302, stranger.url("/"))));

        assertHasBothTokens(listed.last());
    }

    @Test
    void aWebClientOnTheJdksClientRelaysIfItFollowsNoRedirect() {
        Sender web = Clients.of(clients.webClient()
                .clientConnector(RelaySetupTest.jdkConnector(HttpClient.Redirect.NEVER))
                .build());

        asAnn(302, () -> web.get(listed.redirect(302, stranger.url("/"))));

        assertHasBothTokens(listed.last());
    }

    /** The stranger's address is that of an instance here, which only the service's name makes a listed one. */
    @Test
    void tokensAreAddedAfterInterceptorsAndFiltersHaveChosenAnInstanceAndSetTheirHeaders() {
        URI instance = stranger.redirect(302, "/moved");
        RestClient rest = clients.restClient()
                .requestInterceptor((request, body, next) -> {
                    assertThat(request.getHeaders().getFirst(SERVICE)).isNull();
                    request.getHeaders().add(USER, "mine");
                    return next.execute(
                            new HttpRequestWrapper(request) {
                                @Override
                                public URI getURI() {
                                    return instance;
                                }
                            },
                            body);
                })
                .build();
        WebClient web = clients.webClient()
                .filter((request, next) -> next.exchange(ClientRequest.create(request.method(), instance)
                        .header(USER, "mine")
                        .body(request.body())
                        .build()))
                .build();

        asAnn(200, () -> Clients.of(rest).get(URI.create("http://tickets/")));
        asAnn(200, () -> Clients.of(web).get(URI.create("http://tickets/")));

        assertThat(stranger.seen).hasSize(4).allSatisfy(request -> {
            assertThat(request.header(USER)).containsExactly("mine");
            assertThat(request.header(SERVICE)).hasSize(1);
        });
    }

    @Test
    void aFeignClientWithAFixedUrlIsListedByItsNameButOnlyForThatUrl() {
        Sender tickets = Clients.of(clients.feign()
                .target(new Target.HardCodedTarget<>(
                        Clients.Api.class, "TICKETS", stranger.url("").toString())));
        try (Peer elsewhere = new Peer()) {
            asAnn(200, () -> tickets.get(stranger.url("/")));
            asAnn(200, () -> tickets.get(elsewhere.url("/")));

            assertHasBothTokens(stranger.last());
            assertHasNoToken(elsewhere.last());
        }
    }

    @Test
    void aWebClientKeepsItsUserOnOtherThreadsAndLeavesNoneInAPipelineThatIsUsedAgain() {
        Mono<Integer> call = clients.webClient()
                .build()
                .get()
                .uri(listed.url("/"))
                .exchangeToMono(response -> Mono.just(response.statusCode().value()));
        Mono<Integer> twice = call.delayElement(Duration.ofMillis(20)).then(call);

        asAnn(200, twice::block);
        app.bean(Orders.class).work = () -> twice;
        assertThat(app.http().header(USER, "Bearer " + ann).get("/later").body())
                .isEqualTo("200");
        assertThat(listed.seen).hasSize(4).allSatisfy(RelayTest::assertHasBothTokens);

        twice.block();
        assertThat(listed.last().header(USER)).isEmpty();
    }

    @Test
    void workInAQueueDoesNotBorrowTheUserOfTheThreadThatRunsIt() {
        WebClient client = clients.webClient().build();
        Sinks.One<URI> queue = Sinks.one();
        CompletableFuture<Integer> done = queue.asMono()
                .flatMap(url -> client.get().uri(url).retrieve().toBodilessEntity())
                .map(response -> response.getStatusCode().value())
                .toFuture();

        asAnn(200, () -> {
            queue.tryEmitValue(listed.url("/")).orThrow();
            return done.join();
        });

        assertThat(listed.last().header(USER)).isEmpty();
    }

    @Test
    void aClientWhoseRedirectsAreUnknownSendsNothing() {
        Sender rest = clients.on((ClientHttpRequestFactory) UnknownRequest::new);
        Sender web = Clients.of(clients.webClient()
                .clientConnector(RelaySetupTest.jdkConnector(HttpClient.Redirect.NORMAL))
                .build());

        assertThatThrownBy(() -> rest.get(listed.url("/"))).hasMessageContaining("may follow a redirect");
        assertThatThrownBy(() -> web.get(listed.url("/"))).hasMessageContaining("may follow a redirect");
        Sender withOwnDefaults = Clients.of(clients.webClient()
                .defaultRequest(request -> {})
                .clientConnector(RelaySetupTest.jdkConnector(HttpClient.Redirect.NORMAL))
                .build());
        assertThatThrownBy(() -> withOwnDefaults.get(listed.url("/"))).hasMessageContaining("may follow a redirect");
        assertThat(listed.seen).isEmpty();
        assertThat(web.get(stranger.url("/"))).isEqualTo(200);
    }

    /** An application's own client, which does as its library does. */
    private static class OwnClient implements Client {
        @Override
        public Response execute(Request request, Request.Options options) throws IOException {
            return new Client.Default(null, null).execute(request, new Request.Options());
        }
    }

    private static final class ObedientClient implements Client {
        @Override
        public Response execute(Request request, Request.Options options) throws IOException {
            Request.Options own =
                    new Request.Options(Duration.ofMinutes(1), Duration.ofMinutes(1), options.isFollowRedirects());
            return new Client.Default(null, null).execute(request, own);
        }
    }

    @Test
    @SuppressWarnings("UnnecessaryMethodReference") // It makes a second client, which wraps the first.
    void aFeignClientOfTheApplicationsRelaysOnlyIfItAsksWhetherToFollowARedirect() {
        Client deaf = new OwnClient();
        Client wrapped = deaf::execute;
        URI away = listed.redirect(302, stranger.url("/"));

        for (Client client : List.of(deaf, wrapped)) {
            assertThatThrownBy(() -> clients.on(client).get(away))
                    .hasMessageContainingAll("OwnClient", "may follow a redirect");
            assertThat(clients.on(client).get(stranger.url("/"))).isEqualTo(200);
        }
        assertThat(listed.seen).isEmpty();

        asAnn(200, () -> clients.on(new ObedientClient()).get(away));
        assertHasBothTokens(listed.last());
        assertHasNoToken(stranger.last());
    }

    @Test
    void aWebClientsOwnDefaultsDoNotHideItsConnector() {
        Sender web = Clients.of(clients.webClient()
                .defaultRequest(request -> {})
                .clientConnector(RelaySetupTest.jdkConnector(HttpClient.Redirect.NEVER))
                .build());

        asAnn(200, () -> web.get(listed.url("/")));

        assertThat(listed.last().header(USER)).isNotEmpty();
    }

    private static final class UnknownRequest extends MockClientHttpRequest {
        UnknownRequest(URI url, HttpMethod method) {
            super(method, url);
        }
    }
}
