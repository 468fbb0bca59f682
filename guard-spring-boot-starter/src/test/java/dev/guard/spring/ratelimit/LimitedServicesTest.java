package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.OwnBeans;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.samples.Clinic;

/** Limits on plain beans, with no web server. The clock stands still. */
class LimitedServicesTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withBean(Backend.class, () -> Backend.memory(new ManualClock(), Observer.NONE));

    private static long admitted(Runnable call) {
        return Stream.generate(() -> Race.outcome(call))
                .limit(20)
                .filter("ok"::equals)
                .count();
    }

    static class HotRoutes {
        @RateLimiter(name = "quotes", capacity = 20_000, rate = 10_000, prefetch = true)
        void annotated() {}

        @RateLimiter(name = "switched-on", capacity = 800, rate = 1000)
        void switchedOn() {}

        @RateLimiter(name = "switched-off", capacity = 800, rate = 1000, prefetch = true)
        void switchedOff() {}
    }

    @Test
    void prefetchComesFromTheAnnotationOrTheSettingsAndOutlastsAResolver() {
        runner.withBean(HotRoutes.class)
                .withBean(
                        LimitResolver.class, () -> (name, key, configured) -> Limit.of(900, 900, Duration.ofSeconds(1)))
                .withPropertyValues(
                        "guard.rate-limit.limits.switched-on.prefetch=true",
                        "guard.rate-limit.limits.switched-off.prefetch=false")
                .run(context -> assertThat(Stream.of("quotes", "switched-on", "switched-off")
                                .map(name -> context.getBean(NamedLimits.class).peek(name, ""))
                                .map(decision -> decision.quotas()
                                        .get(0)
                                        .charge()
                                        .limit()
                                        .prefetch()))
                        .containsExactly(true, true, false));
    }

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimiter(capacity = 4, rate = 1)
    @interface Throttled {}

    static class Reports {
        @RateLimiter(capacity = 2, rate = 1)
        void run() {}

        @RateLimiter(capacity = 2, rate = 1)
        void run(String overload) {}

        @Throttled
        void composed() {}

        void callsItself() {
            run();
        }

        @RateLimiter(
                name = "export-minute",
                key = "#tenant",
                capacity = 10,
                rate = 10,
                period = "1m",
                cost = "#ids.size()")
        @RateLimiter(
                name = "export-day",
                key = "#tenant",
                capacity = 1000,
                rate = 1000,
                period = "1d",
                cost = "#ids.size()")
        void export(String tenant, List<Long> ids) {}

        @RateLimiter(name = "free-plan", capacity = 3, rate = 1, condition = "#plan != 'paid'")
        void search(String plan) {}

        @RateLimiter(name = "trial", key = "#who", capacity = 1, rate = 1, shadow = true)
        void tried(String who) {}

        @RateLimiter(name = "mail", capacity = 5, rate = 1)
        void mail() {}

        @RateLimiter(name = "mail", capacity = 5, rate = 1)
        void mailAgain() {}

        @RateLimiter(name = "codes", capacity = 2, rate = 1, failuresOnly = true)
        void verify(boolean right) {
            if (!right) {
                throw new IllegalArgumentException();
            }
        }

        @RateLimiter(name = "later", capacity = 2, rate = 1, failuresOnly = true)
        CompletableFuture<String> verifyLater(CompletableFuture<String> outcome) {
            return outcome;
        }
    }

    private void withReports(ReportsTest test, String... settings) {
        runner.withBean(Reports.class)
                .withPropertyValues(settings)
                .run(context -> test.run(context.getBean(Reports.class), context.getBean(NamedLimits.class)));
    }

    private interface ReportsTest {
        void run(Reports reports, NamedLimits limits);
    }

    @Test
    void eachUnnamedAnnotationHasItsOwnBucketAndANameIsShared() {
        withReports((reports, limits) -> {
            assertThat(admitted(reports::run)).isEqualTo(2);
            assertThat(admitted(() -> reports.run("overload"))).isEqualTo(2);
            assertThat(admitted(reports::composed)).isEqualTo(4);
            assertThat(admitted(reports::mail) + admitted(reports::mailAgain)).isEqualTo(5);
        });
    }

    @Test
    void aCallWithinTheBeanIsNotLimited() {
        withReports(
                (reports, limits) -> assertThat(admitted(reports::callsItself)).isEqualTo(20));
    }

    @Test
    void stackedLimitsChargeTheCostTogetherAndTheRefusalNamesOne() {
        withReports((reports, limits) -> {
            Runnable four = () -> reports.export("acme", List.of(1L, 2L, 3L, 4L));

            assertThat(admitted(four)).isEqualTo(2);
            assertThatThrownBy(four::run)
                    .isInstanceOfSatisfying(
                            GuardException.class,
                            refusal -> assertThat(refusal.properties()).containsEntry("limit", "export-minute"));
            assertThat(limits.peek("export-day", "acme").remaining()).isEqualTo(992);
            assertThat(Race.outcome(() -> reports.export("other", List.of()))).isEqualTo("invalid_request");
        });
    }

    @Test
    void aConditionSkipsALimit() {
        withReports((reports, limits) -> {
            assertThat(admitted(() -> reports.search("paid"))).isEqualTo(20);
            assertThat(admitted(() -> reports.search(null))).isEqualTo(3);
        });
    }

    @Test
    void aShadowLimitRefusesNothingNotEvenAMissingKey() {
        withReports((reports, limits) -> {
            assertThat(admitted(() -> reports.tried("ann"))).isEqualTo(20);
            assertThat(admitted(() -> reports.tried(null))).isEqualTo(20);
            assertThat(limits.peek("trial", "ann").quotas().get(0).remaining()).isZero();
        });
    }

    @Test
    void onlyFailuresCount() {
        withReports((reports, limits) -> {
            assertThat(admitted(() -> reports.verify(true))).isEqualTo(20);
            assertThatIllegalArgumentException().isThrownBy(() -> reports.verify(false));
            assertThatIllegalArgumentException().isThrownBy(() -> reports.verify(false));
            assertThat(admitted(() -> reports.verify(true))).isZero();
        });
    }

    @Test
    void aFutureIsRefundedOnceItSucceeds() {
        withReports((reports, limits) -> {
            CompletableFuture<String> failing = new CompletableFuture<>();
            CompletableFuture<String> succeeding = new CompletableFuture<>();
            assertThat(Stream.of(failing, succeeding).map(reports::verifyLater)).noneMatch(CompletableFuture::isDone);
            assertThat(limits.peek("later", "").remaining()).isZero();

            failing.completeExceptionally(new IllegalArgumentException());
            succeeding.complete("right");

            await().until(() -> limits.peek("later", "").remaining() == 1);
        });
    }

    @Test
    void propertiesOverrideAnAnnotationByName() {
        withReports(
                (reports, limits) -> {
                    assertThat(admitted(reports::mail)).isEqualTo(7);
                    assertThat(admitted(() -> reports.tried("ann"))).isEqualTo(1);
                },
                "guard.rate-limit.limits.mail.capacity=7",
                "guard.rate-limit.limits.trial.shadow=false");
    }

    @Test
    void anEnvironmentVariableOverridesAnAnnotationWithADashInItsName() {
        runner.withBean(Reports.class)
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource(
                                "test-systemEnvironment", Map.of("GUARD_RATELIMIT_LIMITS_FREEPLAN_CAPACITY", "6"))))
                .run(context -> assertThat(
                                admitted(() -> context.getBean(Reports.class).search("free")))
                        .isEqualTo(6));
    }

    @Test
    void anEnvironmentVariableChangesOneNumberOfALimitThatIsInAFileToo() {
        runner.withBean(Reports.class)
                .withPropertyValues(
                        "guard.rate-limit.limits.free-plan.capacity=4",
                        "guard.rate-limit.limits.per-path.paths=/**",
                        "guard.rate-limit.limits.per-path.capacity=1",
                        "guard.rate-limit.limits.per-path.rate=1")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource(
                                "test-systemEnvironment",
                                Map.of(
                                        "GUARD_RATELIMIT_LIMITS_FREEPLAN_CAPACITY", "6",
                                        "GUARD_RATELIMIT_LIMITS_PERPATH_CAPACITY", "7"))))
                .run(context -> {
                    NamedLimits limits = context.getBean(NamedLimits.class);

                    assertThat(limits.peek("free-plan", "").remaining()).isEqualTo(6);
                    assertThat(limits.peek("per-path", "").remaining()).isEqualTo(7);
                    assertThat(limits.names()).doesNotContain("perpath");
                });
    }

    @Test
    void propertiesOverrideAnAnnotationByItsDefaultName() {
        withReports(
                (reports, limits) -> assertThat(admitted(reports::composed)).isEqualTo(9),
                "guard.rate-limit.limits[Reports.composed.1].capacity=9");
    }

    @Test
    void anApplicationInAPackageOfSpringsIsLimitedToo() {
        runner.withBean(Clinic.class)
                .withPropertyValues("guard.rate-limit.limits.visits.capacity=2")
                .run(context -> assertThat(admitted(context.getBean(Clinic.class)::visit))
                        .isEqualTo(2));
    }

    interface Pager {
        @RateLimiter(capacity = 2, rate = 1)
        void page();
    }

    @Test
    void aLambdasLimitIsNamedAfterItsInterfaceSoThatNodesShareIt() {
        runner.withBean(Pager.class, () -> () -> {}).run(context -> {
            assertThat(admitted(context.getBean(Pager.class)::page)).isEqualTo(2);
            assertThat(context.getBean(NamedLimits.class).names()).containsExactly("Pager.page.1");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"90s", "90S", " 90 s ", "PT1M30S", "pt90s", "90000ms", "${mail.period}"})
    void aPeriodMayBeWrittenInAnyUsualWay(String period) {
        withReports(
                (reports, limits) -> {
                    reports.mail();
                    assertThat(limits.peek("mail", "").quotas().get(0).fullAfter())
                            .hasSeconds(90);
                },
                "mail.period=90s",
                "guard.rate-limit.limits.mail.period=" + period);
    }

    interface Sender {
        @RateLimiter(key = "#phone", capacity = 1, rate = 1)
        void send(String phone);

        void status();
    }

    @RateLimiter(capacity = 3, rate = 1)
    static class SmsSender implements Sender {
        @Override
        public void send(String number) {}

        @Override
        public void status() {}
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.aop.proxy-target-class=true",
                "spring.aop.proxy-target-class=false",
                "spring.aop.auto=false"
            })
    void limitsOnAnInterfaceAndAClassAddUpWithEveryKindOfProxy(String proxies) {
        runner.withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
                .withPropertyValues(proxies)
                .withBean(SmsSender.class)
                .run(context -> {
                    Sender sender = context.getBean(Sender.class);

                    assertThat(Stream.of("1", "2", "3", "4").map(phone -> admitted(() -> sender.send(phone))))
                            .containsExactly(1L, 1L, 1L, 0L);
                    assertThat(admitted(sender::status)).isEqualTo(3);
                    assertThat(admitted(() -> assertThat(sender.toString()).isNotEmpty()))
                            .isEqualTo(20);
                });
    }

    static class Plans {
        private final Set<String> paying = ConcurrentHashMap.newKeySet();

        boolean isPaying(String tenant) {
            return paying.contains(tenant);
        }

        @Bean
        LimitResolver limitsByPlan(Plans plans) {
            Limit paid = Limit.of(100, 100, Duration.ofMinutes(1));
            return (name, key, configured) -> name.equals("export-minute") && plans.isPaying(key) ? paid : configured;
        }
    }

    @Test
    void aResolverChangesOneTenantsLimitWhileItsBucketLives() {
        runner.withUserConfiguration(Reports.class, Plans.class).run(context -> {
            Reports reports = context.getBean(Reports.class);
            List<Long> five = List.of(1L, 2L, 3L, 4L, 5L);
            assertThat(admitted(() -> reports.export("acme", five))).isEqualTo(2);

            context.getBean(Plans.class).paying.add("acme");

            assertThat(admitted(() -> reports.export("acme", five))).isEqualTo(18);
            assertThat(admitted(() -> reports.export("other", five))).isEqualTo(2);
        });
    }

    @Test
    void bucketsCanBeChargedByHand() {
        runner.run(context -> {
            TokenBuckets buckets = context.getBean(TokenBuckets.class);
            String phone = "555-0100";

            Limit perPhone = Limit.of(1, 1, Duration.ofMinutes(1)).name("sms-phone");
            Limit budget = Limit.of(10_000, 10_000, Duration.ofDays(1)).name("sms-budget");
            Decision decision =
                    buckets.tryAcquire(List.of(Charge.of("sms:" + phone, perPhone), Charge.of("sms", budget, 2)));
            decision.orThrow(); // or read allowed(), remaining() and retryAfter()

            assertThat(buckets.peek("sms", budget).remaining()).isEqualTo(9998);
        });
    }

    @Test
    void theApplicationsOwnTokenBucketsStopStartUp() {
        runner.withBean(TokenBuckets.class, () -> OwnBeans.of(TokenBuckets.class))
                .withBean(AsyncTokenBuckets.class, () -> OwnBeans.of(AsyncTokenBuckets.class))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("own TokenBuckets", "own AsyncTokenBuckets"));
    }

    @Test
    void aMockOfTokenBucketsChangesNothingForAnnotations() {
        TokenBuckets mock = Mockito.mock(TokenBuckets.class);

        runner.withBean(TokenBuckets.class, () -> mock).withBean(Reports.class).run(context -> {
            context.getBean(Reports.class).mail();

            assertThat(context.getBean(NamedLimits.class).peek("mail", "").remaining())
                    .isEqualTo(4);
            Mockito.verifyNoInteractions(mock);
        });
    }
}
