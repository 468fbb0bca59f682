package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.testing.WebApp;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Mono;

@SuppressWarnings("UnusedMethod") // only their annotations matter
class StartupMistakesTest {
    private final WebApplicationContextRunner runner = new WebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues("guard.store=memory");

    static class Private {
        @RateLimiter(capacity = 1, rate = 1)
        private void call() {}
    }

    static class Final {
        @RateLimiter(capacity = 1, rate = 1)
        public final void call() {}
    }

    static class Static {
        @RateLimiter(capacity = 1, rate = 1)
        public static void call() {}

        void other() {}
    }

    static class NoRate {
        @RateLimiter(capacity = 1)
        void call() {}
    }

    static class Costly {
        @RateLimiter(capacity = 2, rate = 1, cost = "3")
        void call() {}
    }

    @Lazy
    static class Misspelt {
        @RateLimiter(key = "login:#{#usr}", capacity = 1, rate = 1)
        void call(String user) {}
    }

    static class Twice {
        @RateLimiter(name = "same", capacity = 1, rate = 1)
        @RateLimiter(name = "same", capacity = 9, rate = 1, period = "1h")
        void call() {}
    }

    static class HiddenOutcome {
        @RateLimiter(capacity = 1, rate = 1, failuresOnly = true)
        Future<String> call() {
            return new FutureTask<>(() -> "later");
        }
    }

    static class DailyWithRate {
        @RateLimiter(capacity = 5, rate = 5, resetsEach = "day")
        void call() {}
    }

    static class PrivateSubmit {
        @RejectDuplicates
        private void call() {}
    }

    static class WindowWithNoUnit {
        @RejectDuplicates(within = "5")
        void call() {}
    }

    static class UnreadBody {
        @RejectDuplicates
        void call(Mono<String> body) {}
    }

    static class Monthly {
        @RateLimiter(capacity = 1, rate = 1, period = "1M")
        void call() {}
    }

    static class Yearly {
        @RateLimiter(capacity = 1, resetsEach = "year")
        void call() {}
    }

    static class Unresolved {
        @RateLimiter(capacity = 1, rate = 1, lockFor = "${no.lock}")
        @RateLimiter(name = "second", capacity = 1, rate = 1, key = "${no.key}")
        void call() {}
    }

    static class Sound {
        @RateLimiter(name = "mail", capacity = 5, rate = 1)
        void call(String to) {}
    }

    static Stream<Arguments> beans() {
        return Stream.of(
                arguments(Private.class, "cannot intercept a private method"),
                arguments(Final.class, "cannot intercept a final method"),
                arguments(Static.class, "cannot intercept a static method"),
                arguments(NoRate.class, "it has no rate"),
                arguments(Costly.class, "the cost must be from 1 to 2"),
                arguments(Misspelt.class, "there is no parameter #usr"),
                arguments(DailyWithRate.class, "resetsEach does not go with a rate"),
                arguments(PrivateSubmit.class, "cannot intercept a private method"),
                arguments(WindowWithNoUnit.class, "has no unit: it is 5"),
                arguments(UnreadBody.class, "cannot compare its parameter body"),
                arguments(Monthly.class, "1M, which is ambiguous"),
                arguments(Yearly.class, "resetsEach must be hour, day, week or month"),
                arguments(Unresolved.class, "${no.lock}, which no property resolves"),
                arguments(Twice.class, "two limits named same"),
                arguments(HiddenOutcome.class, "cannot tell whether a Future fails"));
    }

    @ParameterizedTest
    @MethodSource("beans")
    void anAnnotationThatCannotWorkStopsStartUpWithItsMethodsName(Class<?> bean, String cause) {
        runner.withUserConfiguration(bean)
                .run(context ->
                        assertThat(context).getFailure().hasMessageContainingAll(bean.getName() + ".call", cause));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            limits.mail.capacity=0                        | Sound.call cannot work: capacity must be from 1 to 10^15, but is 0
            limits.mail.rate=-1                           | rate must be from 1 to 10^15, but is -1
            limits.mail.cost=0                            | the cost must be from 1 to 5
            limits.mail.cost=two                          | not a whole number
            limits.mail.period=60                         | limits.mail.period has no unit
            limits.mail.period=367d                       | from 1 ms to 366 days
            limits.mail.period=soon                       | limits.mail.period is 'soon', which is not a duration
            limits.mail.period=1M                         | limits.mail.period is 1M, which is ambiguous
            limits.mail.lock-for=15 min                   | limits.mail.lock-for is '15 min'
            limits.mail.message=${none}                   | limits.mail.message has ${none}
            limits.mail.lock-for=600                      | limits.mail.lock-for has no unit
            limits.mail.lock-for=0s                       | lockFor must be from 1 ms to 366 days
            limits.mail.lock-for=1m;limits.mail.cost=2    | the cost 2 does not divide the capacity 5
            limits.mail.lock-for=1m;limits.mail.prefetch=true     | prefetch does not go with lockFor
            limits.mail.resets-each=day;limits.mail.prefetch=true | prefetch does not go with resetsEach
            limits.mail.resets-each=day;limits.mail.period=1d     | resetsEach does not go with a period
            limits.mail.resets-each=year                  | Choose from hour, day, week, month
            limits.mail.successes-only=true;limits.mail.failures-only=true    | successesOnly does not go with failuresOnly
            limits.mail.successes-only=true;limits.mail.reset-on-success=true | successesOnly does not go with resetOnSuccess
            limits.mail.ignoring=java.io.IOException      | ignoring needs failuresOnly
            limits.mail.ignoring=java.lang.String         | java.lang.String, which is no exception
            limits.mail.ignoring=IOException              | limits.mail.ignoring
            limits.p.paths=/a;limits.p.capacity=1;limits.p.rate=1;limits.p.failures-only=true;limits.p.ignoring=java.lang.Error | ignoring does not go with paths
            limits.mail.key=                              | YAML reads an unquoted #{...} as a comment
            limits.mail.condition=                        | its condition is empty
            limits[m-ail].rate=2;limits[mail].rate=3      | twice
            limits.mail.condition=user != null            | not true or false
            limits.mial.capacity=1                        | has [mial] with no paths
            limits.mail.capacty=1                         | limits.mail.capacty
            limits.mail.methods=GET                       | has methods but no paths
            limits.mail.paths=/a;limits.mail.capacity=1;limits.mail.rate=1           | a @RateLimiter has that name too
            limits.p.paths=/a;limits.p.rate=1                                        | limits.p cannot work: it has no capacity
            limits.p.paths=/{a;limits.p.capacity=1;limits.p.rate=1                   | limits.p.paths has "/{a"
            limits.p.paths=/a;limits.p.capacity=1;limits.p.rate=1;limits.p.methods=GOT | limits.p.methods has "GOT"
            limits.p.paths=/a;limits.p.capacity=1;limits.p.rate=1;limits.p.key=#id     | there is no parameter #id
            on-store-failure=maybe                        | on-store-failure
            max-local-buckets=0                           | Set it to 1 or more
            trusted-proxies=10.0.0.0/99                   | not an address or a range
            """)
    void aSettingThatCannotWorkStopsStartUp(String settings, String cause) {
        runner.withBean(Sound.class)
                .withPropertyValues(Arrays.stream(settings.split(";"))
                        .map("guard.rate-limit."::concat)
                        .toArray(String[]::new))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(cause));
    }

    @Test
    void aBadSizeOfTheLocalStoreHidesNoOtherMistakeWhereCodeUsesTheBuckets() {
        runner.withInitializer(context -> ((GenericApplicationContext) context)
                        .registerBean("user", List.class, () -> List.of(context.getBean(TokenBuckets.class))))
                .withPropertyValues("guard.rate-limit.max-local-buckets=-1", "guard.rate-limit.limits.lost.rate=1")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("max-local-buckets is -1", "[lost] with no paths"));
    }

    @ParameterizedTest
    @CsvSource({"everyone, true", "login:#{ip}, true", "#{#to}:#{ip}, false", "#{user?.id ?: ip}, false"})
    void resetOnSuccessRefusesAKeyThatNamesNoAccount(String key, boolean stops) {
        runner.withBean(Sound.class)
                .withPropertyValues("guard.rate-limit.limits.mail.reset-on-success=true")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource("key", Map.of("guard.rate-limit.limits.mail.key", key))))
                .run(context -> {
                    if (stops) {
                        assertThat(context).getFailure().hasStackTraceContaining("its key names no account");
                    } else {
                        assertThat(context).hasNotFailed();
                    }
                });
    }

    @Test
    void oneFailedStartListsTheMistakeOfEachMethodAndEachLimitAndNoOther() {
        runner.withUserConfiguration(Unresolved.class, NoRate.class, WindowWithNoUnit.class, PrivateSubmit.class)
                .withPropertyValues(
                        "guard.zone=Beijing",
                        "guard.rate-limit.limits.second.rate=2",
                        "guard.rate-limit.limits.a.paths=/a",
                        "guard.rate-limit.limits.b.paths=/b")
                .run(context -> assertThat(context)
                        .getFailure()
                        .message()
                        .contains("guard.zone", "limits.a ", "limits.b ", "${no.lock}", "${no.key}")
                        .contains("NoRate.call", "WindowWithNoUnit.call", "PrivateSubmit.call")
                        .hasLineCount(8));
    }

    @Test
    void aLimitWithNoStoreStopsStartUpButAnUnusedLimiterDoesNot() {
        WebApplicationContextRunner noRedis = runner.withPropertyValues("guard.store=redis");

        noRedis.run(context -> assertThat(context).hasNotFailed());
        noRedis.withBean(Sound.class)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("no RedisConnectionFactory"));
    }

    @Test
    void aTestSliceMayLackTheAnnotationThatANameOverrides() {
        runner.withPropertyValues("guard.rate-limit.limits.mail.rate=2", "guard.rate-limit.ignore-unmatched-names=true")
                .run(context -> assertThat(context).hasNotFailed());
    }
}
