package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.ratelimit.Limit;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** How each way for a call to end frees or keeps its key. */
class DuplicateCallsTest {
    private static WebApp app;
    private static Payments payments;

    @RestController
    static class Payments {
        @RejectDuplicates(key = "#id", within = "1h", message = "Paid already")
        @Transactional
        Object pay(String id, Supplier<?> work) {
            return work.get();
        }

        @RejectDuplicates(key = "#id", within = "1h")
        Object send(String id, Supplier<?> work) {
            return work.get();
        }

        /** With no window, a refusal shows that the lease is still held. */
        @RejectDuplicates(key = "#id", within = "0s")
        Object poll(String id, Supplier<?> work) {
            return work.get();
        }

        @RejectDuplicates(within = "1h")
        @RateLimiter(name = "notify", key = "#id", capacity = 9, rate = 1, period = "1s", lockFor = "1h")
        void notify(String id, int attempt) {}

        @RejectDuplicates(within = "0s")
        @GetMapping("/never")
        DeferredResult<String> never() {
            return new DeferredResult<>(1L, "timed out");
        }
    }

    @BeforeAll
    static void start() {
        app = WebApp.of(Payments.class)
                .withDatabase(Database.H2.create())
                .withBean(LimitResolver.class, () -> (name, key, configured) -> Limit.of(1, 1, Duration.ofMillis(1)))
                .start();
        payments = app.bean(Payments.class);
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    private static boolean mayPay(String id) {
        return Race.outcome(() -> payments.pay(id, () -> "paid")).equals("ok");
    }

    private static boolean mayPoll(String id) {
        return Race.outcome(() -> payments.poll(id, () -> "paid")).equals("ok");
    }

    private static void payAndFail(String id, Runnable work) {
        assertThat(catchThrowable(() -> payments.pay(id, () -> {
                    work.run();
                    return "paid";
                })))
                .isNotNull()
                .isNotInstanceOf(GuardException.class);
    }

    @Test
    void aKeyStandsForTheArgumentsWithinOneMethod() {
        assertThat(mayPay("key")).isTrue();
        assertThat(mayPoll("key")).isTrue();
        assertThat(((GuardException) catchThrowable(() -> payments.pay("key", () -> "other"))).userMessage())
                .contains("Paid already");
    }

    @Test
    void aRollbackAfterTheMethodFreesTheKeyAndAnErrorAfterTheCommitDoesNot() {
        payAndFail(
                "rollback",
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCommit(boolean readOnly) {
                        throw new IllegalStateException("a constraint");
                    }
                }));
        payAndFail(
                "commit",
                () -> TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        throw new IllegalStateException("a listener");
                    }
                }));

        assertThat(mayPay("rollback")).isTrue();
        assertThat(mayPay("commit")).isFalse();
    }

    @Test
    void aTimeoutCountsAsASuccess() {
        payAndFail("socket", () -> {
            throw new UncheckedIOException(new SocketTimeoutException());
        });
        ((Mono<?>) payments.pay("cancelled", Mono::never)).subscribe().dispose();

        assertThat(mayPay("socket")).isFalse();
        assertThat(mayPay("cancelled")).isFalse();
    }

    @Test
    void aFutureHoldsTheKeyUntilItFailsAndLongerIfItsMethodHasCommitted() {
        CompletableFuture<String> future = new CompletableFuture<>();
        payments.send("future", () -> future);
        payments.pay("future", () -> future);
        assertThat(Race.outcome(() -> payments.send("future", () -> "sent"))).isEqualTo("duplicate_request");

        future.completeExceptionally(new IllegalStateException());
        assertThat(payments.send("future", () -> "sent")).isEqualTo("sent");
        assertThat(mayPay("future")).isFalse();
    }

    @Test
    void theWindowOfACallInDoubtBeginsWhenItsCallerGivesUp() {
        CompletableFuture<String> future = new CompletableFuture<>();
        payments.poll("future", () -> future);
        Disposable subscriber = ((Mono<?>) payments.poll("mono", Mono::never)).subscribe();
        assertThat(mayPoll("future") || mayPoll("mono")).isFalse();

        future.cancel(false);
        subscriber.dispose();
        assertThat(mayPoll("future") && mayPoll("mono")).isTrue();
    }

    @Test
    void aRequestThatTimesOutEndsItsLease() {
        assertThat(app.http().get("/never").body()).isEqualTo("timed out");
        await().until(() -> app.http().get("/never").body().equals("timed out"));
    }

    @Test
    void aLimitsRefusalFreesTheKeyAndAResolverKeepsTheLock() {
        payments.notify("ann", 1);
        assertThat(((GuardException) catchThrowable(() -> payments.notify("ann", 2)))
                        .retryAfter()
                        .orElseThrow())
                .isGreaterThan(Duration.ofMinutes(50));

        app.bean(NamedLimits.class).reset("notify", "ann");
        assertThat(Race.outcome(() -> payments.notify("ann", 2))).isEqualTo("ok");
    }
}
