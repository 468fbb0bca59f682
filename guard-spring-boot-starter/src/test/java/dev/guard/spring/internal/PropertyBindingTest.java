package dev.guard.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.SessionProperties;
import dev.guard.spring.testing.WebApp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

class PropertyBindingTest {
    private final MockEnvironment environment = new MockEnvironment();
    private final SetupMistakes mistakes = new SetupMistakes();
    private final Binder binder = PropertyBinding.binder(environment, mistakes);

    private List<String> mistakes() {
        binder.bindOrCreate("guard.auth", GuardAuthProperties.class);
        binder.bindOrCreate("guard.auth", SessionProperties.class);
        binder.bindOrCreate("guard.rate-limit", RateLimitProperties.class);
        return mistakes.judge().stream()
                .flatMap(all -> all.getMessage().lines())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5s", "5S", " 5s ", "5 s", "PT5S", "pt5s", "5000ms", "5000MS", "${none:5s}"})
    void everySpellingOfADurationAgrees(String text) {
        environment.setProperty("guard.auth.token-ttl", text);

        assertThat(binder.bindOrCreate("guard.auth", SessionProperties.class).getTokenTtl())
                .isEqualTo(Duration.ofSeconds(5));
        assertThat(mistakes()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            guard.auth.token-ttl                   ; 30      ; has no unit              ; 500ms, 15m or 7d
            guard.auth.accounts.staff.token-ttl    ; 1M      ; ambiguous                ; 1m for minutes
            guard.auth.refresh.grace               ; 15 min  ; '15 min'                 ; ms, s, m, h or d
            guard.auth.idle-timeout                ; ${idle} ; ${idle}                  ; ${name:default}
            guard.auth.realm                       ; a-${env}; ${env}                   ; ${name:default}
            guard.auth.public-paths                ; /a,${b} ; ${b}                     ; ${name:default}
            guard.auth.max-watches                 ; ${most} ; ${most}                  ; ${name:default}
            guard.auth.secret                      ; ${KEY}  ; ${KEY}                   ; or variable.
            guard.auth.cookie.enabled              ; maybe   ; 'maybe'                  ; true or false
            guard.rate-limit.headers               ; all     ; 'all'                    ; off, x-ratelimit, ietf, both
            guard.rate-limit.limits.login.capacity ; 1.5     ; '1.5'                    ; a whole number
            """)
    void aBadValueIsListedWithItsPropertyOriginAndValidForm(String name, String value, String problem, String form) {
        environment.setProperty(name, value);

        assertThat(mistakes()).singleElement().asString().startsWith(name).contains(problem, "mockProperties", form);
    }

    @Test
    void aLimitThatAVariableNamesTooIsSpeltAsInTheManual() {
        environment
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource(
                        "systemEnvironment", Map.of("GUARD_RATELIMIT_LIMITS_LOGIN_LOCKFOR", "15 min")));

        assertThat(mistakes()).singleElement().asString().startsWith("guard.rate-limit.limits.login.lock-for is");
    }

    @Test
    void noPartOfASecretIsShown() {
        environment.setProperty("guard.auth.secret", "hidden${hidden}");
        environment.setProperty("guard.auth.accepted-secrets[0]", "hidden${hidden}");

        assertThat(mistakes()).hasSize(2).noneMatch(mistake -> mistake.contains("hidden"));
    }

    @ConfigurationProperties("guard.captcha")
    record Captcha(Duration life, String template) {}

    @EnableConfigurationProperties(Captcha.class)
    static class Own {}

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withConfiguration(WebApp.guard()).withPropertyValues("guard.store=memory");

    @Test
    void oneFailedStartListsEveryBadValueAndName() {
        runner.withPropertyValues(
                        "guard.gate.cooldown=15 min",
                        "guard.rate-limit.ignore-unmatched-names=maybe",
                        "guard.redis.sharded=perhaps",
                        "guard.rate-limit.headers=all",
                        "guard.rate-limit.limts=x")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                "guard.gate.cooldown is",
                                "unmatched-names is",
                                "guard.redis.sharded is",
                                "guard.rate-limit.headers is",
                                "guard.rate-limit.limts"));
    }

    @Test
    void aPropertiesClassWhoseWholeGroupIsEmptyHasItsDefaults() {
        environment.setProperty("guard.rate-limit", "");

        assertThat(binder.bindOrCreate("guard.rate-limit", RateLimitProperties.class))
                .isNotNull();
        runner.withPropertyValues("guard=", "guard.rate-limit=")
                .run(context -> assertThat(context.getBean(RateLimitProperties.class))
                        .returns(100_000L, RateLimitProperties::maxLocalBuckets));
    }

    @Test
    void anEmptyGroupDoesNoHarmAndTheApplicationsOwnClassesAreBoundAsBootBindsThem() {
        runner.withUserConfiguration(Own.class)
                .withPropertyValues("guard.redis=", "guard.captcha.life=30", "guard.captcha.template=${code}")
                .run(context -> assertThat(context.getBean(Captcha.class))
                        .isEqualTo(new Captcha(Duration.ofMillis(30), "${code}")));
    }
}
