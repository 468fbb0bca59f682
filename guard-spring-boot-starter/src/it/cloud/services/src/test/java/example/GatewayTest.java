package example;

import static example.TicketsProbes.arrivals;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.test.GuardServiceTokens;
import example.Deployment.Balanced;
import example.orders.Orders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Spring Cloud Gateway in front of real services. BlockHound watches the gateway throughout. */
class GatewayTest {
    private static final List<String> CLIENTS = List.of("Feign", "RestTemplate", "RestClient", "WebClient");
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final Deployment all = new Deployment();

    @BeforeAll
    static void start() throws IOException {
        all.start();
        all.tickets.getBean(Gates.class).open(GateSpec.of("seat", 1));
        assertThat(get("/api/tickets/probe/seat", logIn("first")).statusCode()).isEqualTo(200);
    }

    @AfterAll
    static void stop() throws IOException {
        String log = Files.readString(Deployment.GATEWAY_LOG);
        all.close();
        // A busy machine may be slow to make the first connection to Redis, and one test freezes it.
        assertThat(log.lines().filter(line -> !line.contains("Redis is unavailable")))
                .noneMatch(line -> line.matches(".* (ERROR .*|WARN .*( d\\.g|dev\\.guard)\\..*)"));
    }

    @BeforeEach
    void forgetArrivals() {
        arrivals.clear();
    }

    @AfterEach
    void nothingHasBlockedTheEventLoop() {
        assertThat(get("/probe/blocking-calls").body()).isEmpty();
    }

    static List<String> clients() {
        return CLIENTS;
    }

    static Stream<Integer> gateways() {
        return Stream.of(all.gatewayPort, all.mvcGatewayPort);
    }

    static List<Balanced> balanced() {
        return all.balanced;
    }

    /** Those on which Spring reads a forwarded prefix. */
    static Stream<Balanced> withFramework() {
        return all.balanced.stream().filter(gateway -> gateway.strategy().equals("framework"));
    }

    /** Writes to a socket, since an HTTP client would tidy some paths and refuse some headers. */
    private static int statusOf(int port, String path, String... headers) throws IOException {
        StringBuilder request = new StringBuilder("GET " + path + " HTTP/1.1\r\nHost: shop\r\nConnection: close\r\n");
        for (int i = 0; i < headers.length; i += 2) {
            request.append(headers[i] + ": " + headers[i + 1] + "\r\n");
        }
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write((request + "\r\n").getBytes(US_ASCII));
            return Integer.parseInt(new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ")[1]);
        }
    }

    /** Headers come as names and values in turn. */
    private static CompletableFuture<HttpResponse<String>> send(
            int port, String method, String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofMinutes(2));
        return HTTP.sendAsync(
                (headers.length == 0 ? request : request.headers(headers)).build(), BodyHandlers.ofString());
    }

    private static HttpResponse<String> get(int port, String path, String... headers) {
        return send(port, "GET", path, headers).join();
    }

    private static HttpResponse<String> get(String path, String... headers) {
        return get(all.gatewayPort, path, headers);
    }

    /** Returns the header that the user then sends. */
    private static String[] logIn(String name) {
        String tokens = send(all.gatewayPort, "POST", "/api/orders/login?name=" + name)
                .join()
                .body();
        assertThat(tokens).contains("accessToken");
        return new String[] {"Authorization", "Bearer " + tokens.replaceAll(".*\"accessToken\":\"([^\"]*).*", "$1")};
    }

    private static void assertRefused(HttpResponse<String> response, String code) {
        assertThat(response.body()).contains("\"code\":\"" + code + "\"");
        assertThat(response.statusCode()).isEqualTo(401);
    }

    @Test
    void blockHoundIsWatching() {
        assertThat(get("/probe/sleep").statusCode()).isEqualTo(200);

        assertThat(get("/probe/blocking-calls").body()).contains("Thread.sleep");
    }

    @Test
    void aConsumerWithNoUserIssuesATicketThatOnlyItsOwnerSees() {
        all.orders.getBean(Orders.class).onPaid("ann", "G1");

        assertThat(get("/api/orders/summary", logIn("ann")).body()).isEqualTo("ann has [G1]");
        assertThat(get("/api/orders/summary", logIn("bob")).body()).isEqualTo("bob has []");
    }

    @ParameterizedTest
    @MethodSource("gateways")
    void aReplacedOrKickedSessionIsRefusedAtTheEdgeOnItsNextRequest(int gateway) {
        String[] first = logIn("cy");
        assertThat(get(gateway, "/api/tickets/mine", first).statusCode()).isEqualTo(200);
        String[] second = logIn("cy");
        assertRefused(get(gateway, "/api/tickets/mine", first), "session_replaced");
        assertThat(get(gateway, "/api/tickets/mine", second).statusCode()).isEqualTo(200);
        all.orders.getBean(Sessions.class).kick("cy");
        assertRefused(get(gateway, "/api/tickets/mine", second), "session_revoked");
        assertRefused(get(gateway, "/api/tickets/mine"), "login_required");

        assertThat(arrivals).hasSize(2);
    }

    @Test
    void theGatewayEndsAStreamWithItsSession() {
        var stream = send(all.gatewayPort, "GET", "/trains/events", logIn("streamer"));
        await().atMost(Duration.ofMinutes(1)).until(() -> !arrivals.isEmpty());

        all.orders.getBean(Sessions.class).kick("streamer");

        assertThat(stream).succeedsWithin(Duration.ofMinutes(1));
    }

    @Test
    void aRouteMaySetAStatusThatHttpDoesNotDefine() {
        assertThat(get("/odd-status", logIn("odd")).statusCode()).isEqualTo(444);
    }

    /** The waiting requests have a minute, so the public ones can only have passed them. */
    @Test
    void withRedisFrozenOneEventLoopStillAnswersPublicRoutes() throws Exception {
        String[] user = logIn("dee");
        List<CompletableFuture<HttpResponse<String>>> waiting;
        all.signalRedis("STOP");
        try {
            waiting = IntStream.range(0, 20)
                    .mapToObj(each -> send(all.gatewayPort, "GET", "/api/tickets/mine", user))
                    .toList();
            for (int each = 0; each < 20; each++) {
                assertThat(get("/api/tickets/trains/G1").body()).isEqualTo("G1 is on time");
            }
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            assertThat(arrivals).hasSize(20);
            // Nor does a call with only a service token need Redis.
            assertThat(all.orders.getBean(OrdersProbes.class).call("Feign", "/probe/user"))
                    .isEqualTo("nobody");
        } finally {
            all.signalRedis("CONT");
        }

        assertThat(waiting).allMatch(request -> request.join().statusCode() == 200);
        assertThat(get("/probe/event-loops").body()).isEqualTo("1");
    }

    @Test
    void underLoadNoUserShowsUpInAnothersRequest() {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try {
            IntStream.range(0, 16)
                    .mapToObj(number -> CompletableFuture.runAsync(() -> browse("user" + number), threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            threads.shutdownNow();
        }
    }

    private static void browse(String name) {
        String[] user = logIn(name);
        for (int round = 0; round < (Boolean.getBoolean("guard.matrix") ? 40 : 2); round++) {
            for (String client : CLIENTS) {
                assertThat(get("/api/orders/probe/" + client, user).body()).isEqualTo(name + " " + name);
            }
            assertThat(get("/probe/call", user).body()).isEqualTo(name + " " + name);
            assertThat(get("/api/tickets/trains/viewer").body()).isEqualTo("nobody");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/trains/../mine",
                "/trains/./../mine",
                "/trains/%2e%2e/mine",
                "/trains/.%2E/mine",
                "/trains/%252e%252e/mine",
                "/trains/..%2fmine",
                "/trains/..%5cmine",
                "/trains/..;/mine",
                "/trains/..%3b/mine",
                "/trains;a=b/G1",
                "/trains//../mine",
                "/trains//mine",
                "//trains/G1"
            })
    void aPathThatOnlyLooksPublicIsNotForwarded(String path) throws IOException {
        assertThat(statusOf(all.gatewayPort, "/api/tickets" + path)).isIn(400, 401);
        assertThat(statusOf(all.mvcGatewayPort, "/api/tickets" + path)).isIn(400, 401);
        assertThat(arrivals).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("gateways")
    void noSpellingOfAPathGetsPastItsLimit(int gateway) throws IOException {
        String[] user = logIn("once" + gateway);
        assertThat(statusOf(gateway, "/api/tickets/probe/once", user)).isEqualTo(200);

        for (String path : List.of(
                "//probe/once", "/probe//once", "/probe/once/", "/probe;a/once", "/x/../probe/once", "/probe/%6Fnce")) {
            assertThat(statusOf(gateway, "/api/tickets" + path, user)).as(path).isEqualTo(429);
        }
        assertThat(arrivals).hasSize(1);
    }

    static Stream<Integer> everyGateway() {
        return Stream.concat(gateways(), all.balanced.stream().map(Balanced::port));
    }

    /** The service asks for no role there, and the second path lies under a public one. */
    @ParameterizedTest
    @MethodSource("everyGateway")
    void aRuleHoldsForEverySpellingOfAPath(int gateway) throws IOException {
        String[] member = logIn("hal");
        Login login = Login.of("ida").roles("ops");
        String ops = "Bearer " + all.orders.getBean(Sessions.class).login(login).accessToken();

        for (String path : List.of(
                "/admin/report",
                "/trains/secret",
                "/trains/secret/",
                "//admin/report",
                "/admin;a/report",
                "/%61dmin/report",
                "/trains/../admin/report")) {
            assertThat(statusOf(gateway, "/api/tickets" + path)).as(path).isEqualTo(401);
            assertThat(statusOf(gateway, "/api/tickets" + path, member))
                    .as(path)
                    .isEqualTo(403);
        }
        assertThat(arrivals).isEmpty();
        assertThat(statusOf(gateway, "/api/tickets/admin/report", "Authorization", ops))
                .isEqualTo(200);
    }

    @Test
    void aGatewayWhoseClientsCouldChooseTheIpOfItsLimitDoesNotStart() throws IOException {
        assertThat(all.logOfGatewayWith("native"))
                .contains("a client can choose its own ip")
                .doesNotContain("ACCEPTING_TRAFFIC");
    }

    @ParameterizedTest
    @MethodSource("withFramework")
    void forwardingHeadersLeadAPublicRouteToNoOtherPath(Balanced gateway) throws IOException {
        String path = "/api/tickets/trains/G1";

        assertThat(statusOf(gateway.port(), path, "X-Forwarded-Prefix", "/a/b/mine?"))
                .isEqualTo(400);
        assertThat(statusOf(gateway.port(), path, "X-Forwarded-Prefix", "/a/b/mine"))
                .isEqualTo(401);
        for (String[] header : new String[][] {
            {"X-Forwarded-Prefix", "/a/b/mine#"},
            {"X-Forwarded-Prefix", "/%zz"},
            {"X-Forwarded-Prefix", "/api/tickets/trains/../mine"}
        }) {
            assertThat(statusOf(gateway.port(), path, header)).as(header[1]).isIn(400, 401);
        }
        assertThat(arrivals).isEmpty();

        // Some versions of Spring ignore such a value, and the request then goes where it should.
        statusOf(gateway.port(), path, "X-Forwarded-Host", "shop/a/b/mine?");
        statusOf(gateway.port(), path, "X-Forwarded-Proto", "http://shop/a/b/mine?");
        statusOf(gateway.port(), path, "Forwarded", "host=shop/a/b/mine?");
        assertThat(arrivals).allMatch(headers -> headers.get(":path").equals("/trains/G1"));
    }

    /** With a prefix, the WebFlux gateway has no route for this request, and the MVC gateway has. */
    @ParameterizedTest
    @MethodSource("withFramework")
    void aServiceGetsOnlyThePathByWhichItsRouteWasChosen(Balanced gateway) throws IOException {
        String[] user = logIn("gus");

        int status =
                statusOf(gateway.port(), "/api/tickets/mine", user[0], user[1], "X-Forwarded-Prefix", "/a/b/admin");

        assertThat(status).isEqualTo(gateway.webFlux() ? 404 : 200);
        assertThat(arrivals).allMatch(headers -> headers.get(":path").equals("/mine"));
    }

    /** Each gateway lists the tickets service in relay-to, so its own call shows that it could have added a token. */
    @ParameterizedTest
    @MethodSource("gateways")
    void aGatewayDropsAServiceTokenFromOutsideAndAddsItsOwnOnlyToItsOwnCalls(int gateway) {
        String[] user = logIn("eve");
        String leaked = GuardServiceTokens.of(all.orders, "orders");

        assertRefused(get(gateway, "/api/tickets/probe/user", user), "service_required");
        assertRefused(
                get(gateway, "/api/tickets/probe/user", user[0], user[1], "guard-SERVICE", leaked), "service_required");
        get(gateway, "/api/tickets/trains/G1", "Guard-Service", leaked, "Guard-Service", leaked, "X-Other", "stays");
        assertThat(arrivals).hasSize(3).noneMatch(headers -> headers.containsKey("Guard-Service"));
        assertThat(arrivals.get(2)).containsEntry("X-Other", "stays");

        assertThat(get(all.ticketsPort, "/probe/user", "Guard-Service", leaked).body())
                .isEqualTo("nobody");
        assertThat(get(gateway, "/probe/call", user).body()).endsWith("eve");
    }

    @Test
    void neitherKindOfTokenPassesAsTheOther() {
        String user = logIn("orders")[1].replace("Bearer ", "");
        String service = "Bearer " + GuardServiceTokens.of(all.orders, "orders");

        assertRefused(get(all.ticketsPort, "/probe/user", "Guard-Service", user), "service_required");
        assertRefused(get(all.ticketsPort, "/mine", "Authorization", service), "token_invalid");
        assertRefused(get("/api/tickets/mine", "Authorization", service), "token_invalid");
    }

    @ParameterizedTest
    @MethodSource("clients")
    void tokensFollowARedirectWithinAServiceButNotToAnUnlistedHost(String client) throws IOException {
        List<String> headersAtTheStranger = new CopyOnWriteArrayList<>();
        HttpServer stranger = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        stranger.createContext("/", exchange -> {
            headersAtTheStranger.add(exchange.getRequestHeaders().entrySet().toString());
            exchange.sendResponseHeaders(200, 4);
            exchange.getResponseBody().write("away".getBytes(UTF_8));
            exchange.close();
        });
        stranger.start();
        try {
            String[] user = logIn("fay");
            String redirect = "/api/orders/probe/" + client + "?path=/probe/redirect%3Fto%3D";
            String away = "http://127.0.0.1:" + stranger.getAddress().getPort() + "/";

            assertThat(get(redirect + "/probe/user", user).body()).isEqualTo("fay fay");
            assertThat(get(redirect + away, user).body()).isEqualTo("fay away");
            assertThat(headersAtTheStranger).singleElement().asString().doesNotContain("eyJ");
        } finally {
            stranger.stop(0);
        }
    }

    @ParameterizedTest
    @MethodSource("clients")
    void aJobCallsWithNoUser(String client) {
        assertThat(all.orders.getBean(OrdersProbes.class).call(client, "/probe/user"))
                .isEqualTo("nobody");
    }

    static Stream<Arguments> everyWayToTheSecondService() {
        return gateways()
                .flatMap(gateway -> CLIENTS.stream()
                        .flatMap(client ->
                                Stream.of(false, true).map(enveloped -> Arguments.of(gateway, client, enveloped))));
    }

    /** A client or a gateway that slept out the limit's hour would fail the request's timeout. */
    @ParameterizedTest
    @MethodSource("everyWayToTheSecondService")
    void refusalsOfTheSecondServiceReachTheBrowserAsThemselves(int gateway, String client, boolean enveloped) {
        String[] user = logIn("via-" + gateway + client + enveloped);
        String call = (enveloped ? "/api/enveloped-orders" : "/api/orders") + "/probe/" + client + "?path=/probe/";
        assertThat(get(gateway, call + "limited", user).body()).startsWith("via-");

        HttpResponse<String> limited = get(gateway, call + "limited", user);
        assertAnswered(limited, enveloped, 429, "rate_limited");
        assertThat(limited.body()).contains("\"limit\":\"hourly\"");
        assertThat(limited.headers().firstValueAsLong("Retry-After").orElseThrow())
                .isBetween(3000L, 3600L);

        HttpResponse<String> soldOut = get(gateway, call + "seat", user);
        assertAnswered(soldOut, enveloped, 409, "gate_sold_out");
        assertThat(soldOut.body()).contains("\"gate\":\"seat\"", "\"remaining\":0");

        assertAnswered(get(gateway, call + "refund", user), enveloped, 403, "forbidden");
        assertAnswered(get(gateway, call + "billing", user), enveloped, 502, "service_refused");
        assertThat(arrivals).as("each call was sent once").hasSize(5);
        assertThat(get(gateway, call + "user", user).body())
                .as("the user is still logged in")
                .startsWith("via-");
    }

    private static void assertAnswered(HttpResponse<String> response, boolean enveloped, int status, String code) {
        assertThat(response.body())
                .contains("\"code\":\"" + code + "\"", enveloped ? "\"from\":\"orders\"" : "\"status\":" + status);
        assertThat(response.statusCode()).isEqualTo(enveloped ? 200 : status);
    }

    @ParameterizedTest
    @MethodSource("gateways")
    void aBrowserGetsTheServicesEnvelopeEvenIfItPosesAsAService(int gateway) {
        String[] user = logIn("poser");

        HttpResponse<String> refusal =
                get(gateway, "/api/enveloped-tickets/probe/refund", user[0], user[1], "Guard-Service", "mine");

        assertThat(refusal.body()).contains("\"code\":\"forbidden\"", "\"from\":\"tickets\"");
        assertThat(refusal.statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @MethodSource("gateways")
    void aServicesCallThroughAGatewayGetsTheRealStatus(int gateway) {
        String[] user = logIn("detour");

        HttpResponse<String> refusal =
                get(gateway, "/api/enveloped-tickets/probe/refund", user[0], user[1], "Guard-Call", "a key");

        assertThat(refusal.statusCode()).isEqualTo(403);
        assertThat(refusal.headers().firstValue("Guard-Refusal")).isPresent();
    }

    @Test
    void aBrowserCanReadARefusalInItsOwnLanguage() {
        String origin = "https://shop.example";
        HttpResponse<String> refusal = get("/api/tickets/mine", "Origin", origin, "Accept-Language", "zh-CN");
        HttpResponse<String> preflight = send(
                        all.gatewayPort,
                        "OPTIONS",
                        "/api/tickets/mine",
                        "Origin",
                        origin,
                        "Access-Control-Request-Method",
                        "GET")
                .join();

        assertThat(refusal.body()).contains("请先登录");
        assertThat(refusal.headers().allValues("Access-Control-Allow-Origin")).containsExactly(origin);
        assertThat(preflight.statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @MethodSource("gateways")
    void aServiceIsToldTheClientsAddressAndNotOneThatTheClientChose(int gateway) throws IOException {
        String path = "/api/tickets/trains/G1";
        statusOf(gateway, path);
        statusOf(gateway, path, "X-Forwarded-For", "192.0.2.1", "Forwarded", "for=192.0.2.1");
        statusOf(gateway, path, "X-Forwarded-For", "192.0.2.1", "Connection", "X-Forwarded-For");

        assertThat(arrivals).hasSize(3).allSatisfy(headers -> {
            assertThat(headers).containsEntry("X-Forwarded-For", "127.0.0.1");
            assertThat(headers.toString()).doesNotContain("192.0.2.1");
        });
    }

    @ParameterizedTest
    @MethodSource("balanced")
    void behindALoadBalancerAServiceIsToldTheAddressThatTheBalancerSaw(Balanced gateway) throws IOException {
        for (String[] sentAndTold : new String[][] {
            {"198.51.100.7", "198.51.100.7"},
            {"192.0.2.1, 198.51.100.7", "198.51.100.7"},
            {"127.0.0.1, 198.51.100.7", "198.51.100.7"},
            {"198.51.100.7, 127.0.0.1", "198.51.100.7"},
            {"192.0.2.1, 2001:db8::7", "2001:db8::7"},
            {"unknown, 198.51.100.7", "198.51.100.7"},
            {"unknown", "127.0.0.1"}
        }) {
            arrivals.clear();

            assertThat(statusOf(gateway.port(), "/api/tickets/trains/G1", "X-Forwarded-For", sentAndTold[0]))
                    .as(sentAndTold[0])
                    .isEqualTo(200);
            assertThat(arrivals.get(0)).as(sentAndTold[0]).containsEntry("X-Forwarded-For", sentAndTold[1]);
        }
    }

    /** Few load balancers remove this header, and Spring and Netty prefer it. */
    @ParameterizedTest
    @MethodSource("balanced")
    void aClientsForwardedHeaderReachesNoServiceThroughALoadBalancer(Balanced gateway) throws IOException {
        statusOf(
                gateway.port(),
                "/api/tickets/trains/G1",
                "X-Forwarded-For",
                "198.51.100.7",
                "Forwarded",
                "for=192.0.2.1;proto=http");

        assertThat(arrivals.get(0)).containsEntry("X-Forwarded-For", "198.51.100.7");
        assertThat(arrivals.get(0).toString()).doesNotContain("192.0.2.1");
    }

    /** The gateway and the service both have a limit of this name, with room for two. */
    @Test
    void aLimitThatIsNamedInBothPlacesIsChargedTwice() {
        assertThat(get("/api/tickets/trains/limited").statusCode()).isEqualTo(200);
        HttpResponse<String> second = get("/api/tickets/trains/limited");

        assertThat(second.statusCode()).isEqualTo(429);
        assertThat(second.headers().firstValue("Retry-After")).isPresent();
        assertThat(arrivals).hasSize(1);
    }
}
