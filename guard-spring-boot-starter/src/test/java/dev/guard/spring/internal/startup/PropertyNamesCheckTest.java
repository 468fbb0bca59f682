package dev.guard.spring.internal.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.testing.WebApp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

@ExtendWith(OutputCaptureExtension.class)
class PropertyNamesCheckTest {
    private final MockEnvironment environment = new MockEnvironment();
    private final DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    private CapturedOutput output;

    @BeforeEach
    void capture(CapturedOutput captured) {
        output = captured;
        ConfigurationPropertySources.attach(environment);
    }

    /** A bar stands for a line break. */
    private void yaml(String text) throws IOException {
        new YamlPropertySourceLoader()
                .load("file", new ByteArrayResource(text.replace('|', '\n').getBytes(UTF_8), "application.yml"))
                .forEach(environment.getPropertySources()::addLast);
    }

    private void variable(String name, String value) {
        environment
                .getPropertySources()
                .addLast(new SystemEnvironmentPropertySource(name + "-systemEnvironment", Map.of(name, value)));
    }

    private List<String> warnings() {
        new PropertyNamesCheck(environment, new SetupMistakes()).postProcessBeanFactory(beans);
        return output.getAll()
                .lines()
                .filter(line -> line.contains("not a property of Guard"))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', ignoreLeadingAndTrailingWhitespace = true, textBlock = """
            guard.auth.token-tll: 1h                                  ; guard.auth.token-ttl.
            guard.auth.public-path: [/a, /b]                          ; guard.auth.public-paths.
            guard.rate-limits.limits.search: {capacity: 1, rate: 1}   ; guard.rate-limit.limits.search.capacity.
            guard.rate-limit.limits.search.capacty: 1                 ; guard.rate-limit.limits.search.capacity.
            guard.rate-limit.search.capacity: 1                       ; guard.rate-limit.limits.search.capacity.
            guard:|  rate-limit:|  limits:|    s: {paths: [/a], rate: 1} ; guard.rate-limit.limits.s.paths.
            guard:|  rate-limit:|limits:|  s: {paths: [/a], rate: 1}  ; guard.rate-limit.limits.s.paths
            guard:|auth:|  secret: hidden|  mode: all                 ; guard.auth.secret.
            guard.store: memory|rate-limit.headers: both              ; guard.rate-limit.headers.
            guard.auth.rate-limit.headers: both                       ; guard.rate-limit.headers.
            guard.secret: ${GUARD_SECRET}                             ; guard.auth.secret.
            guard.token-ttl: 1h                                       ; guard.auth.token-ttl.
            spring:|  guard:|    store: memory|    auth.mode: all     ; guard.store.
            gaurd.auth.secret: hidden                                 ; guard.auth.secret.
            guards.strict: true                                       ; guard.strict.
            guard.auth.token.ttl: 1h                                  ; guard.auth.token-ttl.
            guard.redis.host: hidden                                  ; The nearest is guard.
            guard.auth.cookie: true                                   ; It takes no value
            guard:|  store:memory                                     ; a space after its colon
            guard.refusal.rate_limited: hidden                        ; messages.properties
            """)
    void aMistakeInAFileWarnsOnceWithItsLineAndCureAndNoValue(String text, String cure) throws IOException {
        yaml(text);

        assertThat(warnings())
                .singleElement()
                .asString()
                .contains(cure)
                .containsPattern("application.yml.* - \\d+:\\d+")
                .doesNotContain("hidden");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "guard:|  auth:|  rate-limit:|    limits: {}",
                "guard: {rateLimit: {on_store_failure: deny, limits: {'[a.b]': {failuresOnly: true, paths: [/a]}, '[搜索]': {rate: 1}}}}",
                "Guard.Auth.Public-Paths: []",
                "guard.mine: 1|app.value: ${guard.mine}",
                "guard.store: memory|auth.secret: s|redis.timeout: 1s|limits.upload.size: 5|guardian.name: x|security.guard.enabled: true",
                "management.endpoint.guard.access: none|management.health.guard.enabled: false|logging.level.dev.guard.gate: debug"
            })
    void aSoundFileDoesNotWarn(String text) throws IOException {
        yaml(text);

        assertThat(warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "GUARD_AUTH_SECERT, GUARD_AUTH_SECRET",
        "GAURD_AUTH_SECRET, GUARD_AUTH_SECRET",
        "GUARD_STROE, GUARD_STORE",
        "GUARD_TOKEN_TTL, GUARD_AUTH_TOKENTTL",
        "GUARD_AUTH_PUBLICPATH_0, GUARD_AUTH_PUBLICPATHS",
        "GUARD_AUTH_NONSENSE, GUARD_AUTH_",
        "GUARD_RATELIMIT_LIMITS_LOGIN_CAPACTY, GUARD_RATELIMIT_LIMITS_LOGIN_CAPACITY",
        "GUARD_RATE_LIMIT_ONSTOREFAILURE, GUARD_RATELIMIT_ONSTOREFAILURE",
        "GUARD_RATE_LIMIT_LIMITS_LOGIN_CAPACITY, GUARD_RATELIMIT_LIMITS_LOGIN_CAPACITY"
    })
    void aVariableThatBootIgnoresWarnsWithTheOneThatItReads(String name, String nearest) {
        variable(name, "hidden");

        assertThat(Binder.get(environment)
                        .bind("guard.rate-limit", RateLimitProperties.class)
                        .isBound())
                .isFalse();
        assertThat(warnings())
                .singleElement()
                .asString()
                .contains(name, "The nearest is " + nearest)
                .doesNotContain("hidden");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GUARD_SECRET",
                "GUARD_REDIS_HOST",
                "GUARD_AUTH_SECRET",
                "guard_store",
                "guard.store",
                "GUARD_AUTH_TOKEN_TTL",
                "GUARD_AUTH_TOKENTTL",
                "GUARD_AUTH_PUBLICPATHS_0_",
                "GUARD_RATELIMIT_LIMITS_ANY_PATHS_1",
                "GUARD_RATE_LIMIT_LIMITS_FREE_PLAN_CAPACITY",
                "GUARD_RATELIMIT_LIMITS_FREEPLAN_RATE",
                "GUARD_HOME",
                "GUARD_PORT",
                "GUARD_VERSION",
                "GUARD_TEST_PATH",
                "GUARDIAN_STORE",
                "GUARD",
                "GUARD_REDIS_SERVICE_HOST",
                "GUARD_REDIS_PORT_6379_TCP_ADDR"
            })
    void aVariableThatSomethingReadsOrThatIsAnotherProgramsDoesNotWarn(String name) throws IOException {
        yaml("spring.data.redis.host: ${GUARD_REDIS_HOST:localhost}|guard.rate-limit.limits.free-plan.capacity: 1");
        variable(name, "1");
        variable("GUARD_AUTH_PORT", "tcp://10.0.0.1:80");

        assertThat(warnings()).isEmpty();
    }

    @Test
    void aVariableThatAStartScriptHasReadDoesNotWarn() {
        environment
                .getPropertySources()
                .addLast(new SystemEnvironmentPropertySource(
                        "systemEnvironment",
                        Map.of("GUARD_AUTH_SECRET_FILE", "/run/secret", "GUARD_AUTH_SECRET", "s")));

        assertThat(warnings()).isEmpty();
    }

    @Test
    void systemPropertiesWarnOnlyWhereTheyWereMeantForGuard() {
        environment
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "systemProperties",
                        Map.of("guard.matrix", "true", "guard.strcit", "true", "GUARD_AUTH_SECRET", "s")));

        assertThat(warnings())
                .hasSize(2)
                .anyMatch(line -> line.contains("guard.strict."))
                .anyMatch(line -> line.contains("guard.auth.secret."));
    }

    @Test
    void aConfigurationServersPropertiesAreCheckedToo() {
        CompositePropertySource remote = new CompositePropertySource("remote");
        remote.addPropertySource(new MapPropertySource("git", Map.of("guard.stroe", "memory")));
        environment.getPropertySources().addLast(remote);

        assertThat(warnings()).singleElement().asString().contains("guard.stroe (remote)");
    }

    @Test
    void aSourceThatFailsDoesNotStopStartUp() {
        environment.getPropertySources().addLast(new MapPropertySource("encrypted", Map.of("guard.stroe", "x")) {
            @Override
            public Object getProperty(String name) {
                return name.equals("guard.stroe") ? Integer.valueOf("cannot decrypt") : super.getProperty(name);
            }
        });

        assertThatCode(this::warnings).doesNotThrowAnyException();
    }

    @ConfigurationProperties("guard.captcha")
    record Captcha(int length) {}

    @ConfigurationProperties("guard")
    record Shared(List<String> allowList) {}

    static class Reader {
        Reader(@Value("${guard.auth.salt}") String salt) {}

        @RateLimiter(key = "${GUARD_AUTH_REGION:cn}")
        void call() {}
    }

    @Test
    void theApplicationMayReadNamesOfItsOwn() throws IOException {
        Stream.of(Captcha.class, Shared.class, Reader.class)
                .forEach(type -> beans.registerBeanDefinition(type.getName(), new RootBeanDefinition(type)));
        yaml("guard: {captcha.length: 4, allow-list: [a], auth.salt: s, stroe: memory}");
        variable("GUARD_AUTH_REGION", "us");

        assertThat(warnings()).singleElement().asString().contains("guard.stroe");
    }

    @Test
    void everyPropertyInTheMetadataIsKnown() throws IOException {
        KnownProperties known = new KnownProperties(environment);
        JsonNode metadata = new ObjectMapper()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json")
                        .toFile());

        assertThat(metadata.path("properties").findValuesAsText("name"))
                .filteredOn(name -> name.startsWith("guard."))
                .isNotEmpty()
                .allMatch(name -> known.has(name) || known.hasGroup(name));
    }

    @Test
    void anApplicationStartsWithTheWarningAndFailsUnderStrict() {
        ApplicationContextRunner runner = new ApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withPropertyValues("guard.gate.cooldwon=1s");

        runner.run(context -> assertThat(context).hasNotFailed());
        assertThat(output.getAll()).containsOnlyOnce("The nearest is guard.gate.cooldown");
        runner.withPropertyValues("guard.strict=true")
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("The nearest is guard.gate.cooldown"));
    }
}
