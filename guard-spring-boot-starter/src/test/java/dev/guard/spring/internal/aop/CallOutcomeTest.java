package dev.guard.spring.internal.aop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.guard.gate.Claim;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.GuardContext;
import dev.guard.spring.internal.aop.Counter.Body;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** How a call ends decides whether a guess is refunded and whether a token stays sold. On Redis and MariaDB. */
class CallOutcomeTest {

    @AutoClose
    private static final WebApp app = WebApp.of(
                    Counter.class,
                    Counter.Service.class,
                    Counter.Caller.class,
                    Counter.StatusFromEnvelope.class,
                    Counter.Fallbacks.class,
                    Counter.Basket.class)
            .withRedis(RedisServer.shared(), "outcomes:")
            .withDatabase(Database.MARIADB.create())
            .with("guard.gate.cooldown=1h")
            .with(Stream.of(
                            "paths=/path/**",
                            "key=#{header['Key']}",
                            "capacity=2",
                            "rate=1",
                            "period=1d",
                            "failures-only=true")
                    .map("guard.rate-limit.limits.path."::concat)
                    .toArray(String[]::new))
            .start();

    private final String key = UUID.randomUUID().toString();
    private final Gates gates = app.bean(Gates.class);
    private final Counter.Service service = app.bean(Counter.Service.class);

    private static Object succeed() {
        return 1;
    }

    private static Object decline() {
        throw new IllegalStateException("declined");
    }

    private Http.Response get(String route, Body body) {
        Counter.BODIES.put(key, body);
        return app.http()
                .header("Key", key)
                .header("Accept", "application/x-ndjson, */*")
                .get(route + key);
    }

    private long guessesLeft(String route) {
        return app.bean(NamedLimits.class)
                .peek(route.startsWith("/path") ? "path" : "guesses", key)
                .remaining();
    }

    private void assertOnlyFailuresCount(String route, Body right, Body wrong) {
        assertThat(get(route, right).status()).isLessThan(400);
        await().pollDelay(Duration.ZERO).until(() -> guessesLeft(route) == 2);
        assertThat(get(route, wrong).status()).isNotEqualTo(429);
        assertThat(get(route, wrong).status()).isNotEqualTo(429);
        assertThat(get(route, right).status()).isEqualTo(429);
    }

    private long sold() {
        return gates.status(key).sold();
    }

    private void open() {
        gates.open(GateSpec.of(key, 5).perMemberLimit(1));
    }

    static Stream<Arguments> everyWayOn(String... routes) {
        return Stream.of(routes).flatMap(route -> Stream.of(Way.values()).map(way -> arguments(route, way)));
    }

    static Stream<Arguments> limitedWays() {
        return everyWayOn("/guess/", "/service/guess/", "/path/guess/");
    }

    @ParameterizedTest
    @MethodSource("limitedWays")
    void aGuessThatEndsLaterCountsOnlyIfItFails(String route, Way way) {
        assertOnlyFailuresCount(route, () -> way.of(CallOutcomeTest::succeed), () -> way.of(CallOutcomeTest::decline));
    }

    static Stream<Arguments> statuses() {
        Stream<Named<IntFunction<Object>>> values = Stream.of(
                Named.of("entity", status -> ResponseEntity.status(status).build()),
                Named.of("page", status -> page(status)),
                Named.of(
                        "entity in a Mono",
                        status -> Mono.just(ResponseEntity.status(status).build())),
                Named.of("page in a Callable", status -> (Callable<Object>) () -> page(status)),
                Named.of(
                        "entity in a DeferredResult",
                        status -> Way.DEFERRED_RESULT.of(
                                () -> ResponseEntity.status(status).build())),
                Named.of("problem", status -> status < 400 ? "fine" : ProblemDetail.forStatus(status)));
        Stream<Named<IntFunction<Object>>> setAfterTheMethod = Stream.of(
                Named.of("body advice", Counter.Envelope::new),
                Named.of("view", status -> (View) (model, request, response) -> response.setStatus(status)),
                Named.of(
                        "view that sends an error",
                        status -> status < 400
                                ? page(200)
                                : (View) (model, request, response) -> response.sendError(status)),
                Named.of("forward", status -> status < 400 ? page(200) : new ModelAndView("forward:/denied")));
        return Stream.concat(
                values.flatMap(value ->
                        Stream.of("/guess/", "/service/guess/", "/path/guess/").map(route -> arguments(route, value))),
                setAfterTheMethod.flatMap(
                        value -> Stream.of("/guess/", "/path/guess/").map(route -> arguments(route, value))));
    }

    private static ModelAndView page(int status) {
        ModelAndView page = new ModelAndView((View) (model, request, response) -> {});
        page.setStatus(HttpStatus.valueOf(status));
        return page;
    }

    @ParameterizedTest
    @MethodSource("statuses")
    void anErrorStatusIsAFailureHoweverItIsSet(String route, IntFunction<Object> answer) {
        assertOnlyFailuresCount(route, () -> answer.apply(200), () -> answer.apply(401));
    }

    @Test
    void soIsOneFromAnAnnotation() {
        assertThat(Stream.generate(() -> app.http().get("/annotated/" + key).status())
                        .limit(3))
                .containsExactly(401, 401, 429);
    }

    @Test
    void soIsOneFromTheHandlersOwnAsyncContext() {
        assertThat(app.http().get("/own-async/" + key + "?status=200").status()).isEqualTo(200);
        await().until(() -> guessesLeft("") == 2);
        assertThat(Stream.generate(() -> app.http()
                                .get("/own-async/" + key + "?status=401")
                                .status())
                        .limit(3))
                .containsExactly(401, 401, 429);
    }

    @Test
    void soIsOneInTheResultOfAHandlerFunction() throws Exception {
        Counter.BODIES.put(key, () -> ServerResponse.ok().build());
        service.guess(key);
        Counter.BODIES.put(key, () -> ServerResponse.status(401).build());
        service.guess(key);
        assertThat(guessesLeft("")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/guess/", "/path/guess/"})
    void aSuccessIsRefundedBeforeItsClientHasTheAnswer(String route) {
        get(route, CallOutcomeTest::decline);
        for (int i = 0; i < 20; i++) {
            assertThat(get(route, () -> "a body with a length").status()).isEqualTo(200);
            assertThat(get(route, () -> ResponseEntity.noContent().build()).status())
                    .isEqualTo(204);
        }
    }

    @Test
    void aPlainFutureIsASuccessOnlyIfItHasSucceededAlready() throws Exception {
        FutureTask<Object> done = new FutureTask<>(CallOutcomeTest::succeed);
        done.run();
        Counter.BODIES.put(key, () -> done);
        assertThat(service.guess(key)).isSameAs(done);
        assertThat(guessesLeft("")).isEqualTo(2);
        Counter.BODIES.put(key, () -> new FutureTask<>(CallOutcomeTest::succeed));
        service.guess(key);
        assertThat(guessesLeft("")).isOne();
    }

    @Test
    void aSuccessIsRefundedOnceHoweverOftenItsResultIsUsed() throws Exception {
        get("/guess/", CallOutcomeTest::decline);
        Counter.BODIES.put(key, () -> Mono.just(1));
        assertThat(((Mono<?>) service.guess(key)).repeat(2).count().block()).isEqualTo(3);
        assertThat(guessesLeft("")).isOne();
    }

    @Test
    void aGuessThatARecoveryHidesStillCounts() throws Exception {
        Counter.BODIES.put(key, failingAtFirst(1));
        assertThat(service.guessOrRecover(key)).isEqualTo(1);
        assertThat(guessesLeft("")).isEqualTo(2);
        Counter.BODIES.put(key, CallOutcomeTest::decline);
        assertThat(service.guessOrRecover(key)).isEqualTo("recovered");
        assertThat(guessesLeft("")).isOne();
    }

    private static Body failingAtFirst(int failures) {
        AtomicInteger tries = new AtomicInteger();
        return () -> tries.incrementAndGet() <= failures ? decline() : succeed();
    }

    static Stream<Arguments> gatedWays() {
        return everyWayOn("/buy/", "/service/buy/");
    }

    @ParameterizedTest
    @MethodSource("gatedWays")
    void aTokenIsBackByTheTimeThatTheBuyerLearnsOfTheWorksError(String route, Way way) {
        gates.open(GateSpec.of(key, 1).cooldown(Duration.ZERO));
        assertThat(get(route, () -> way.of(CallOutcomeTest::decline)).body()).isEqualTo("failed");
        assertThat(sold()).isZero();
        assertThat(get(route, () -> way.of(CallOutcomeTest::succeed)).body()).isNotEqualTo("failed");
        assertThat(sold()).isOne();
    }

    @Test
    void soIsOneWhoseStreamIsInsideAnEntity() {
        gates.open(GateSpec.of(key, 1).cooldown(Duration.ZERO));
        get("/download/", CallOutcomeTest::decline);
        assertThat(sold()).isZero();
        Http.Response ticket =
                get("/download/", () -> GuardContext.currentPermit().member());
        assertThat(List.of(ticket.body(), ticket.header("X-Ticket"))).containsExactly("ann", key);
        assertThat(sold()).isOne();
    }

    @Test
    void soIsOneWhoseTaskAFullExecutorNeverStarted() {
        open();
        get(
                "/buy/",
                () -> new WebAsyncTask<>(
                        null,
                        task -> {
                            throw new TaskRejectedException("full");
                        },
                        CallOutcomeTest::succeed));
        assertThat(gates.claims(key, null, 9)).singleElement().matches(Claim::refunded);
    }

    @Test
    void cancellingTheFutureThatTheCallerGotCancelsTheMethodsOwnAndKeepsTheToken() throws Exception {
        open();
        CompletableFuture<Object> own = new CompletableFuture<>();
        Counter.BODIES.put(key, () -> own);
        ((CompletableFuture<?>) service.buy(key)).cancel(true);
        assertThat(own).isCancelled();
        assertThat(sold()).isOne();
    }

    @Test
    void aCallerThatEndsTheFutureItselfGetsNoRefundSinceTheWorkGoesOn() throws Exception {
        open();
        Counter.BODIES.put(key, CompletableFuture::new);

        ((CompletableFuture<?>) service.buy(key)).completeExceptionally(new IllegalStateException("too slow"));
        ((CompletableFuture<?>) service.guess(key)).complete(null);

        assertThat(List.of(sold(), guessesLeft(""))).containsExactly(1L, 1L);
    }

    @Test
    void aLaterErrorThatSpendOnListsKeepsTheTokenSold() {
        open();
        assertThat(get("/buy/", () -> Mono.error(new ArithmeticException())).status())
                .isEqualTo(500);
        assertThat(sold()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"CALLABLE", "WEB_ASYNC_TASK", "MONO"})
    void workThatGuardStartsHasThePermitAndMayReleaseIt(Way way) {
        open();
        Http.Response answer = get(
                "/buy/",
                () -> way.of(() -> {
                    gates.release(GuardContext.currentPermit());
                    return "no seat";
                }));
        assertThat(answer.body()).isEqualTo("no seat");
        assertThat(sold()).isZero();
    }

    @Test
    void aFailedMonoCannotBeRunAgainWithoutAToken() throws Exception {
        open();
        AtomicInteger runs = new AtomicInteger();
        Counter.BODIES.put(key, () -> Mono.fromSupplier(() -> runs.incrementAndGet() == 1 ? decline() : succeed()));
        Mono<?> order = (Mono<?>) service.buy(key);
        assertThat(Race.outcome(() -> order.retry(1).block())).isEqualTo("gate_closed");
        assertThat(runs).hasValue(1);
        assertThat(sold()).isZero();
    }

    @Test
    void aTokenThatATransactionSoldStaysSoldAfterALaterError() throws Exception {
        open();
        Counter.BODIES.put(key, () -> Mono.fromSupplier(CallOutcomeTest::decline));
        assertThatThrownBy(((Mono<?>) service.buyInTransaction(key))::block).hasMessage("declined");
        assertThat(sold()).isOne();
    }

    /** In each, the application turns the timeout into an error or a value of its own. They share Tomcat's one-second timer. */
    @Test
    void afterATimeoutAGuessStaysChargedAndATokenStaysSold() {
        List<Body> timeouts = List.of(
                () -> new WebAsyncTask<>(1, () -> {
                    try {
                        Thread.sleep(60_000);
                    } catch (InterruptedException e) {
                        decline();
                    }
                    return 1;
                }),
                () -> {
                    DeferredResult<Object> result = new DeferredResult<>(1L);
                    result.onTimeout(() -> result.setErrorResult(new IllegalStateException("too slow")));
                    return result;
                },
                () -> new DeferredResult<>(1L, "a default"),
                () -> {
                    SseEmitter emitter = new SseEmitter(1L);
                    emitter.onTimeout(emitter::complete);
                    return emitter;
                },
                () -> Mono.never().timeout(Duration.ofMillis(1)));
        List<String> routes = List.of("/buy/", "/guess/", "/path/guess/");
        List<Long> kept = Race.of(timeouts.size() * routes.size(), index -> {
            CallOutcomeTest own = new CallOutcomeTest();
            String route = routes.get(index % routes.size());
            own.open();
            own.get(route, timeouts.get(index / routes.size()));
            await().pollDelay(Duration.ofMillis(200)).until(() -> true);
            return route.equals("/buy/") ? own.sold() : 2 - own.guessesLeft(route);
        });
        assertThat(kept).containsOnly(1L);
    }

    @Test
    void aBuyerWhoLeavesInTheMiddleOfAStreamKeepsTheToken() throws Exception {
        open();
        CountDownLatch broken = new CountDownLatch(1);
        Counter.BODIES.put(key, () -> (StreamingResponseBody) out -> {
            try {
                for (int i = 0; i < 100_000; i++) {
                    out.write(new byte[8192]);
                }
            } catch (IOException left) {
                broken.countDown();
                throw new UncheckedIOException(left);
            }
        });
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), app.port())) {
            client.getOutputStream().write(("GET /buy/" + key + " HTTP/1.1\r\nHost: shop\r\n\r\n").getBytes(UTF_8));
            assertThat(client.getInputStream().read()).isEqualTo('H');
        }
        assertThat(broken.await(30, TimeUnit.SECONDS)).isTrue();
        await().during(Duration.ofMillis(300)).until(() -> sold() == 1);
    }

    @ParameterizedTest
    @CsvSource({"false, 1, 1, 1", "false, 2, recovered, 0", "true, 1, 1, 1", "true, 2, recovered, 0"})
    void aRetriedOrderBuysOnceAndARecoveredOneNotAtAll(boolean inTransaction, int failures, String answer, long sales)
            throws Exception {
        open();
        Counter.BODIES.put(key, failingAtFirst(failures));
        assertThat(inTransaction ? service.buyInTransactionOrRecover(key) : service.buyOrRecover(key))
                .hasToString(answer);
        assertThat(sold()).isEqualTo(sales);
        assertThat(gates.status(key).held()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1, 2", "2, fallback, 0, 1"})
    void aMonoThatAnAspectRetriesIsJudgedByItsLastTry(int failures, String answer, long sales, long guesses)
            throws Exception {
        open();
        Body work = failingAtFirst(failures);
        Counter.BODIES.put(key, () -> Mono.fromCallable(work::run).subscribeOn(Schedulers.parallel()));
        assertThat(((Mono<?>) service.resilient(key)).block()).hasToString(answer);
        assertThat(List.of(sold(), guessesLeft(""))).containsExactly(sales, guesses);
    }

    @Test
    void anAspectsFallbackHidesNeitherAThrownErrorNorAFuturesOne() throws Exception {
        gates.open(GateSpec.of(key, 5).cooldown(Duration.ZERO));
        Counter.BODIES.put(key, CallOutcomeTest::decline);
        assertThat(service.resilient(key)).isEqualTo("fallback");
        assertThat(sold()).isZero();

        CompletableFuture<Object> guess = new CompletableFuture<>();
        Counter.BODIES.put(key, () -> guess);
        Object answer = service.resilient(key);
        guess.completeExceptionally(new IllegalStateException());
        assertThat(((CompletableFuture<?>) answer).join()).isEqualTo("fallback");
        assertThat(guessesLeft("")).isZero();
    }

    @Test
    void aRequestScopedBeanIsJudgedLikeAnyOther() {
        gates.open(GateSpec.of(key, 5).cooldown(Duration.ZERO));
        Counter.BODIES.put(key, failingAtFirst(1));
        Body checkOut = () -> app.bean(Counter.Basket.class).checkOut(key);
        assertThat(List.of(inOneRequest(checkOut), inOneRequest(checkOut))).containsExactly("failed", "1");
        assertThat(List.of(sold(), guessesLeft(""))).containsExactly(1L, 1L);
    }

    /** Answers with the order's result, or with the code of its refusal. */
    private String inOneRequest(Body calls) {
        String script = UUID.randomUUID().toString();
        Counter.BODIES.put(script, calls);
        Http.Response answer = app.http().get("/plain/" + script);
        return answer.status() == 200 ? answer.body() : answer.code();
    }

    @ParameterizedTest
    @ValueSource(strings = {"own transaction", "caller's transaction", "no transaction"})
    void aCallersRetryWithinOneRequestSellsButTheNextRequestWaits(String mode) {
        gates.open(GateSpec.of(key, 5));
        Body order = switch (mode) {
            case "own transaction" -> () -> service.buyInTransaction(key);
            case "no transaction" -> () -> service.buy(key);
            default ->
                () -> app.bean(TransactionTemplate.class).execute(status -> {
                    try {
                        return service.buy(key);
                    } catch (Exception e) {
                        throw (RuntimeException) e;
                    }
                });
        };
        Counter.BODIES.put(key, failingAtFirst(2));
        assertThat(inOneRequest(() -> app.bean(Counter.Caller.class).retrying(order)))
                .isEqualTo("1");
        assertThat(sold()).isOne();
        assertThat(inOneRequest(order)).isEqualTo("gate_cooldown");
    }

    @Test
    void aFailedOrderStillMakesTheNextRequestWait() {
        open();
        Counter.BODIES.put(key, failingAtFirst(1));
        assertThat(inOneRequest(() -> service.buyInTransaction(key))).isEqualTo("failed");
        assertThat(inOneRequest(() -> service.buyInTransaction(key))).isEqualTo("gate_cooldown");
    }

    @Test
    void aSecondOrderAfterASaleIsNoRetry() {
        gates.open(GateSpec.of(key, 5));
        Counter.BODIES.put(key, CallOutcomeTest::succeed);
        assertThat(inOneRequest(() -> List.of(service.buy(key), service.buy(key))))
                .isEqualTo("gate_cooldown");
        assertThat(sold()).isOne();
    }
}
