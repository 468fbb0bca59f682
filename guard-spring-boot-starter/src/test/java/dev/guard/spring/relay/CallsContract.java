package dev.guard.spring.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.relay.Clients.Sender;
import dev.guard.spring.relay.TwoRoles.Called;
import dev.guard.spring.relay.TwoRoles.Calling;
import dev.guard.spring.test.GuardServiceTokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import feign.FeignException;
import feign.RequestLine;
import feign.Retryer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** What crosses a call between services, on either web stack: refusals one way, and the user the other. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("StaticAssignmentOfThrowable") // a refusal is immutable, and has no stack trace
abstract class CallsContract {
    private static final GuardException LIMITED = GuardException.of(Refusal.RATE_LIMITED)
            .withRetryAfter(Duration.ofSeconds(2))
            .withProperty("limit", "a&b=票");
    private static final GuardException SOLD_OUT =
            GuardException.of(Refusal.GATE_SOLD_OUT).withProperty("remaining", 0);

    private static final Map<String, String> TEXT = Map.of("Content-Type", "text/plain");

    WebApp app;
    RestClient rest;
    String user;
    Http browser;
    private Clients clients;
    private Map<String, Sender> senders;
    private WebClient web;
    private Tickets feign;

    interface Tickets {
        @RequestLine("GET /who")
        String who();

        @RequestLine("GET /refuse")
        String refuse();
    }

    interface Declared {
        @GetExchange
        String get(URI url);
    }

    @EnableAsync
    static class Jobs {
        static final AtomicInteger decorated = new AtomicInteger();

        @Bean
        static ThreadPoolTaskExecutor taskExecutor() {
            ThreadPoolTaskExecutor oneThread = new ThreadPoolTaskExecutor();
            oneThread.setTaskDecorator(task -> () -> {
                decorated.incrementAndGet();
                task.run();
            });
            return oneThread;
        }

        @Async
        public CompletableFuture<Object> run(Callable<Object> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }

        @Async
        @RateLimiter(key = "#{user.id}", capacity = 99, rate = 1)
        public CompletableFuture<Object> runLimited(Callable<Object> work) throws Exception {
            return CompletableFuture.completedFuture(work.call());
        }
    }

    abstract WebApp application();

    @BeforeAll
    void start() throws Exception {
        app = application().start();
        clients = new Clients(app.context());
        senders = clients.all();
        rest = clients.restClient().build();
        web = clients.webClient().build();
        feign = clients.feign().retryer(new Retryer.Default()).target(Tickets.class, url("").toString());
    }

    @AfterAll
    void stop() throws Exception {
        clients.close();
        app.close();
    }

    @BeforeEach
    void logIn() {
        user = UUID.randomUUID().toString();
        browser = app.http().bearer(tokenOf(user));
        Called.arrivals.set(0);
    }

    String tokenOf(String name) {
        return app.bean(Sessions.class).login(Login.of(name)).accessToken();
    }

    Stream<Named<Sender>> everyClient() {
        return senders.entrySet().stream().map(each -> Named.of(each.getKey(), each.getValue()));
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + app.port() + path);
    }

    String get(String path) {
        return rest.get().uri(url(path)).retrieve().body(String.class);
    }

    private Mono<String> later(String path) {
        return web.get().uri(url(path)).retrieve().bodyToMono(String.class);
    }

    Response during(String route, Callable<Object> work) {
        Calling.work = work;
        return browser.get(route);
    }

    Response during(Callable<Object> work) {
        return during("/work", work);
    }

    private Response refusedWith(GuardException refusal, String route) {
        Called.refusal = refusal;
        return during(route, () -> get("/refuse"));
    }

    static void assertEnvelope(Response response, String code) {
        assertThat(response.body()).contains("\"msg\"");
        assertThat(response.code()).isEqualTo(code);
        assertThat(response.status()).isEqualTo(200);
        assertThat(response.header("Guard-Refusal")).isNull();
    }

    static void assertProblem(Response response, int status, String code) {
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.header("Content-Type")).startsWith("application/problem+json");
        assertThat(response.code()).isEqualTo(code);
    }

    Http asAService(Http client) {
        return client.header("Guard-Service", GuardServiceTokens.of(app.context(), "orders"));
    }

    @Test
    void aServiceGetsTheRealStatusWhereABrowserGetsTheFormatOrTheHandler() {
        assertProblem(asAService(browser).get("/admin"), 403, "forbidden");
        assertProblem(asAService(browser).get("/handled"), 403, "forbidden");
        assertProblem(browser.header("Guard-Service", "expired").get("/who"), 401, "service_required");

        assertEnvelope(browser.get("/admin"), "forbidden");
        assertThat(browser.get("/handled").body()).isEqualTo("the handler's");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/handled/inside", "/handled/plain"})
    void aHandlerInTheControllerMakesNoSuccessOfWhatAMethodThrows(String path) {
        Called.refusal = SOLD_OUT;

        assertProblem(asAService(browser).get(path), 409, "gate_sold_out");
        assertThat(browser.get(path).body()).isEqualTo("the handler's");
    }

    @Test
    void aCallThatHasLostItsTokenAtAGatewayStillGetsTheRealStatus() {
        assertProblem(browser.header("Guard-Call", "a key").get("/admin"), 403, "forbidden");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Guard-Service", "Guard-Call"})
    void whoeverPosesAsAServiceLearnsOnlyTheCodeAndTheWait(String header) {
        Called.refusal = GuardException.of(Refusal.GATE_BUSY, "a secret reason")
                .withProperty("gate", "a secret gate")
                .withRetryAfter(Duration.ofSeconds(7));

        Response posing = app.http().header(header, "mine").get("/refuse");

        assertProblem(posing, 429, "gate_busy");
        assertThat(posing.header("Retry-After")).isEqualTo("7");
        assertThat(posing.body() + posing.header("Guard-Refusal")).doesNotContain("secret");
        assertThat(asAService(app.http()).get("/refuse").body()).contains("a secret reason", "a secret gate");
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aRefusalOfTheUserBecomesTheCallersOwnAndIsNotRetried(Sender client) {
        Called.refusal = LIMITED;
        for (String body : List.of("", "an order")) {
            Response response = during(() -> client.send(url("/refuse"), TEXT, body));

            assertEnvelope(response, "rate_limited");
            assertThat(response.header("Retry-After")).isEqualTo("2");
            assertThat(response.json().at("/data/limit").asText()).isEqualTo("a&b=票");
        }
        assertThat(Called.arrivals).hasValue(2);
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aRefusedTokenIsA502AndAnEndedSessionIsNot(Sender client) {
        Called.refusal = GuardException.of(Refusal.TOKEN_INVALID);
        Response response = during(() -> client.get(url("/refuse")));
        assertEnvelope(response, "service_refused");
        assertThat(response.json().path("status").asInt()).isEqualTo(502);
        assertThat(response.header("WWW-Authenticate")).isNull();

        Called.refusal = GuardException.of(Refusal.SESSION_REVOKED);
        assertEnvelope(during(() -> client.get(url("/refuse"))), "session_revoked");
        Map<String, String> anothers = Map.of("Authorization", "Bearer " + tokenOf("robot"));
        assertEnvelope(during(() -> client.send(url("/refuse"), anothers, "")), "service_refused");
    }

    @Test
    void a401CrossesEvenWhereTheClientDropsItsBody() {
        Called.refusal = GuardException.of(Refusal.SESSION_REVOKED);
        for (String name : List.of("RestTemplate on HttpURLConnection", "Feign on HttpURLConnection")) {
            assertEnvelope(during(() -> senders.get(name).send(url("/refuse"), TEXT, "an order")), "session_revoked");
        }
    }

    @ParameterizedTest
    @MethodSource("everyClient")
    void aRefusalCrossesEvenIfItIsDecidedBeforeTheBodyHasArrived(Sender client) {
        assertEnvelope(during(() -> client.send(url("/admin"), TEXT, "x".repeat(6_000_000))), "forbidden");
    }

    /** The Apache client of Boot 3.2 makes a new string each time that a header is read. */
    @Test
    void aRefusalCrossesInACopyOfItsHeaderButNotInAnAlteredOne() {
        Called.refusal = SOLD_OUT;

        assertEnvelope(during(() -> refusedWithHeader(header -> new String(header.toCharArray()))), "gate_sold_out");
        assertThat(during(() -> refusedWithHeader(header -> header.replace("gate_sold_out", "session_ended")))
                        .body())
                .isEqualTo("the catch-all's");
    }

    private Object refusedWithHeader(UnaryOperator<String> change) {
        return rest.get().uri(url("/refuse")).exchange((request, response) -> {
            HttpHeaders headers = new HttpHeaders();
            headers.set("Guard-Refusal", change.apply(response.getHeaders().getFirst("Guard-Refusal")));
            throw new HttpClientErrorException(response.getStatusCode(), "", headers, null, null);
        });
    }

    @Test
    void aRefusalCrossesARestTemplateWithNoInterceptor() {
        Called.refusal = SOLD_OUT;
        RestTemplate bare = clients.restTemplate()
                .requestFactory(SimpleClientHttpRequestFactory.class)
                .build();
        bare.setInterceptors(List.of());

        assertEnvelope(during(() -> bare.getForObject(url("/refuse"), String.class)), "gate_sold_out");
    }

    /** An interceptor often copies every header of the current request. */
    @ParameterizedTest
    @MethodSource("everyClient")
    void aRefusalCrossesACallThatHasAnotherServicesKey(Sender client) {
        Called.refusal = SOLD_OUT;

        assertEnvelope(during(() -> client.send(url("/refuse"), Map.of("Guard-Call", "theirs"), "")), "gate_sold_out");
    }

    /** Under another name the application is a stranger, whose answer is the same to the letter as a listed service's. */
    @ParameterizedTest
    @MethodSource("everyClient")
    void aStrangersRefusalIsNeverPassedOn(Sender client) {
        Called.refusal = SOLD_OUT;
        assertEnvelope(during(() -> client.get(url("/refuse"))), "gate_sold_out");

        URI stranger = URI.create("http://localhost:" + app.port() + "/refuse");
        assertThat(during(() -> client.send(stranger, Map.of("Guard-Service", "x"), ""))
                        .body())
                .isEqualTo("the catch-all's");
        assertThat(during(() -> client.get(url("/detour"))).body()).isEqualTo("the catch-all's");
    }

    @Test
    void aMissingPermissionIsTheUsersButAServiceThatIsNotAdmittedIsA502() {
        assertEnvelope(during(() -> get("/admin")), "forbidden");
        assertEnvelope(during(() -> get("/billing")), "service_refused");
        assertProblem(asAService(browser).get("/work"), 502, "service_refused");
    }

    @Test
    void aRefusalCrossesSeveralServicesAndLaterResults() {
        Called.refusal = SOLD_OUT;
        AtomicInteger hops = new AtomicInteger();
        Response response = during(() -> get(hops.incrementAndGet() < 3 ? "/work" : "/refuse"));
        assertEnvelope(response, "gate_sold_out");
        assertThat(response.json().at("/data/remaining").isNumber()).isTrue();

        assertEnvelope(during("/later", () -> later("/refuse")), "gate_sold_out");
        assertEnvelope(during(() -> app.bean(Jobs.class).run(feign::refuse).get()), "gate_sold_out");

        Declared declared = HttpServiceProxyFactory.builderFor(RestClientAdapter.create(rest))
                .build()
                .createClient(Declared.class);
        assertEnvelope(
                during(() -> CompletableFuture.supplyAsync(() -> declared.get(url("/refuse")), Runnable::run)
                        .join()),
                "gate_sold_out");
    }

    @Test
    void aCircuitBreakersThreadCallsAsEachCallerInTurn() throws Exception {
        ExecutorService breaker = Executors.newSingleThreadExecutor();
        Tickets guarded = clients.feign()
                .invocationHandlerFactory((target, senders) -> (proxy, method, arguments) -> breaker.submit(() -> {
                            try {
                                return senders.get(method).invoke(arguments);
                            } catch (Throwable failure) {
                                throw new IllegalStateException(failure);
                            }
                        })
                        .get())
                .target(Tickets.class, url("").toString());
        try {
            assertThat(during(guarded::who).body()).isEqualTo(user);
            logIn();
            assertThat(during(() -> app.bean(Jobs.class).run(guarded::who).get())
                            .body())
                    .isEqualTo(user);
            assertThat(guarded.who()).isEqualTo("nobody");
            assertThat(List.of(guarded).contains(guarded)).isTrue();
        } finally {
            breaker.shutdownNow();
        }
    }

    @Test
    void aRefusalIsWordedInTheBrowsersLanguageAndAHugeOneStillCrosses() {
        browser = browser.header("Accept-Language", "zh-CN");
        assertThat(refusedWith(SOLD_OUT, "/work").json().path("msg").asText()).isEqualTo("已售罄。");
        assertThat(during(() -> get("/language")).json().path("msg").asText()).isEqualTo("in zh");
        assertEnvelope(refusedWith(SOLD_OUT.withUserMessage("票".repeat(5000)), "/work"), "gate_sold_out");
    }

    @Test
    void clientsThrowTheirUsualExceptionsAndFeignsRetryerLeavesARefusalAlone() {
        Called.refusal = LIMITED;
        assertThatThrownBy(feign::refuse)
                .isInstanceOfSatisfying(
                        FeignException.class,
                        thrown -> assertThat(thrown.status()).isEqualTo(429));
        assertThatThrownBy(() -> get("/refuse"))
                .isInstanceOf(HttpClientErrorException.TooManyRequests.class)
                .hasMessageContaining("rate_limited");
        assertThat(Called.arrivals).hasValue(2);
    }

    @Test
    void anApplicationThatHandlesOrWrapsTheClientsExceptionAnswersItself() {
        assertThat(refusedWith(GuardException.of(Refusal.GATE_UNKNOWN), "/work").body())
                .isEqualTo("the application's");
        assertThat(during("/later", () -> later("/refuse")).body()).isEqualTo("the application's");

        Called.refusal = SOLD_OUT;
        assertThat(during("/later", () -> later("/refuse").onErrorMap(IllegalStateException::new))
                        .body())
                .isEqualTo("the catch-all's");
    }

    @Test
    void aPassedOnRefusalIsAFailureOfTheCall() {
        assertEnvelope(refusedWith(SOLD_OUT, "/plain"), "gate_sold_out");
        assertEnvelope(refusedWith(SOLD_OUT, "/plain"), "rate_limited");

        assertEnvelope(refusedWith(GuardException.of(Refusal.ACCOUNT_BANNED), "/guess"), "account_banned");
        assertEnvelope(refusedWith(SOLD_OUT, "/guess"), "rate_limited");

        assertEnvelope(refusedWith(SOLD_OUT, "/once"), "gate_sold_out");
        assertThat(during("/once", () -> "done").body()).isEqualTo("done");
        assertEnvelope(browser.get("/once"), "duplicate_request");
    }

    @Test
    void anotherServicesGateSpendsNoCalendarQuotaAndItsWaitersAreNotLimited() {
        assertEnvelope(refusedWith(SOLD_OUT, "/quota"), "gate_sold_out");
        assertEnvelope(refusedWith(GuardException.of(Refusal.FORBIDDEN), "/quota"), "forbidden");
        assertEnvelope(refusedWith(SOLD_OUT, "/quota"), "rate_limited");

        for (int poll = 0; poll < 2; poll++) {
            assertEnvelope(refusedWith(GuardException.of(Refusal.GATE_WAITING), "/plain"), "gate_waiting");
        }
    }

    @Test
    void anAsyncMethodRelaysTheUserOfEachRequestThatAwaitsItAndLeavesNoneOnItsThread() throws Exception {
        Jobs jobs = app.bean(Jobs.class);
        int decorated = Jobs.decorated.get();
        for (int request = 0; request < 2; request++) {
            logIn();
            assertThat(during(() -> jobs.run(feign::who).get()).body()).isEqualTo(user);
        }
        assertThat(Jobs.decorated).hasValue(decorated + 2);
        assertThat(during(() -> jobs.runLimited(feign::who).get()).body()).isEqualTo(user);
        assertThat(during(() -> jobs.run(() -> GuardContext.currentUser().id()).get())
                        .body())
                .isEqualTo(user);

        assertThat(during(() -> jobs.run(feign::who).get() + " "
                                + pool().submit(feign::who).get())
                        .body())
                .isEqualTo(user + " nobody");
        assertThat(jobs.run(feign::who).get()).isEqualTo("nobody");
    }

    ThreadPoolTaskExecutor pool() {
        return app.bean(ThreadPoolTaskExecutor.class);
    }

    @Test
    void workThatOutlivesItsRequestRelaysNobodyEvenWhileTheServerServesSomeoneElse() throws Exception {
        Jobs jobs = app.bean(Jobs.class);
        CountDownLatch go = new CountDownLatch(1);
        CompletableFuture<Object> signal = new CompletableFuture<>();
        List<CompletableFuture<?>> left = new CopyOnWriteArrayList<>();
        Callable<Object> call = () -> {
            go.await();
            return feign.who();
        };
        during(() -> left.add(jobs.run(call))
                && left.add(jobs.runLimited(call))
                && left.add(Mono.fromFuture(signal).then(later("/who")).toFuture()));

        logIn();
        Response next = during(() -> {
            go.countDown();
            signal.complete("go");
            return left.stream().map(CompletableFuture::join).toList().toString();
        });

        assertThat(next.body()).isEqualTo("[nobody, nobody, nobody]");
    }

    @Test
    void aWebClientUnderToStreamKeepsItsUserOnEveryThread() {
        Flux<String> pages = later("/who").concatWith(later("/who").delaySubscription(Duration.ofMillis(1)));

        assertThat(during(() -> String.join(" ", pages.toStream().toList())).body())
                .isEqualTo(user + " " + user);
        assertThat(during(() -> String.join(" ", pages.toIterable())).body()).isEqualTo(user + " " + user);
        assertThat(pages.toStream()).containsExactly("nobody", "nobody");
    }

    /** Reactor takes a short cut for a publisher that is a {@code Callable}, and a hook's wrapper is none. */
    @Test
    void anEventLoopsOperatorsAreNotWrapped() {
        Mono<Boolean> plain = Mono.fromSupplier(() -> Flux.just(1) instanceof Callable);

        assertThat(plain.subscribeOn(Schedulers.parallel()).block()).isTrue();
    }
}
