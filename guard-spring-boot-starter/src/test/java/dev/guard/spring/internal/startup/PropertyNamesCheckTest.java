package dev.guard.spring.internal.startup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.mock.env.MockEnvironment;

class PropertyNamesCheckTest {
    private final MockEnvironment environment = new MockEnvironment();
    private final DefaultListableBeanFactory beans = new DefaultListableBeanFactory();

    @BeforeEach
    void attach() {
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

    private List<String> mistakes() {
        SetupMistakes mistakes = new SetupMistakes();
        new PropertyNamesCheck(environment, mistakes).postProcessBeanFactory(beans);
        return mistakes.judge().stream()
                .flatMap(all -> all.getMessage().lines())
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
            guard.auth.rate-limit.headers: both                       ; guard.rate-limit.headers.
            guard.secret: ${GUARD_SECRET}                             ; guard.auth.secret.
            guard.token-ttl: 1h                                       ; guard.auth.token-ttl.
            spring:|  guard:|    store: memory|    auth.mode: all     ; guard.store.
            gaurd.auth.secret: hidden                                 ; guard.auth.secret.
            guards.store: memory                                      ; guard.store.
            guard.auth.token.ttl: 1h                                  ; guard.auth.token-ttl.
            guard.redis.host: hidden                                  ; The nearest is guard.
            guard.auth.cookie: true                                   ; It takes no value
            guard:|  store:memory                                     ; a space after its colon
            guard.auth.accounts.staff.path: /boss/**                  ; guard.auth.accounts.staff.paths.
            guard.auth.accounts.staff.cookie.nmae: hidden             ; guard.auth.accounts.staff.cookie.name.
            guard.actuator.write-roles: ops                           ; guard.actuator.write-role.
            """)
    void aMistakeInAFileIsListedWithItsLineAndCureAndNoValue(String text, String cure) throws IOException {
        yaml(text);

        assertThat(mistakes())
                .anySatisfy(mistake -> assertThat(mistake).contains(cure))
                .allSatisfy(mistake -> assertThat(mistake)
                        .containsPattern("application.yml.* - \\d+:\\d+")
                        .doesNotContain("hidden"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "guard:|  auth:|  rate-limit:|    limits: {}",
                "guard: {rateLimit: {on_store_failure: deny, limits: {'[a.b]': {failuresOnly: true, paths: [/a]}, '[搜索]': {rate: 1}}}}",
                "Guard.Auth.Public-Paths: []",
                "guard.mine: 1|guard.captcha.timeout: 1s|guard.strict: true|guard.refusal.rate_limited: Slow down",
                "guard.auth.salt: 1|app.value: ${guard.auth.salt}",
                "guard.store: memory|rate-limit.headers: both|app.guard.store: mine",
                "guard.store: memory|auth.secret: s|redis.timeout: 1s|limits.upload.size: 5|guardian.name: x|security.guard.enabled: true",
                "management.endpoint.guard.access: none|management.health.guard.enabled: false|logging.level.dev.guard.gate: debug"
            })
    void aSoundFileIsNoMistake(String text) throws IOException {
        yaml(text);

        assertThat(mistakes()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "GUARD_AUTH_SECERT, GUARD_AUTH_SECRET",
        "GAURD_AUTH_SECRET, GUARD_AUTH_SECRET",
        "GUARD_STROE, GUARD_STORE",
        "GUARD_AUTH_ACCOUNTS_STAFF_URLS, GUARD_AUTH_ACCOUNTS_STAFF_",
        "GUARD_AUTH_PUBLICPATH_0, GUARD_AUTH_PUBLICPATHS",
        "GUARD_RATELIMIT_LIMITS_LOGIN_CAPACTY, GUARD_RATELIMIT_LIMITS_LOGIN_CAPACITY",
        "GUARD_RATE_LIMIT_ONSTOREFAILURE, GUARD_RATELIMIT_ONSTOREFAILURE",
        "GUARD_RATE_LIMIT_LIMITS_LOGIN_CAPACITY, GUARD_RATELIMIT_LIMITS_LOGIN_CAPACITY"
    })
    void aVariableThatBootIgnoresIsListedWithTheOneThatItReads(String name, String nearest) {
        variable(name, "hidden");

        assertThat(Binder.get(environment)
                        .bind("guard.rate-limit", RateLimitProperties.class)
                        .isBound())
                .isFalse();
        assertThat(mistakes())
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
                "GUARD_STRICT",
                "GUARD_TOKEN_TTL",
                "GUARD_REDIS_PASSWORD",
                "GUARD_AUTH_SECRET_FILE",
                "GUARD_PORT",
                "GUARD_VERSION",
                "GUARD_TEST_PATH",
                "GUARDIAN_STORE",
                "GUARD",
                "GUARD_REDIS_SERVICE_HOST",
                "GUARD_REDIS_PORT_6379_TCP_ADDR"
            })
    void aVariableThatSomethingReadsOrThatIsAnotherProgramsIsNoMistake(String name) throws IOException {
        yaml("spring.data.redis.host: ${GUARD_REDIS_HOST:localhost}|guard.rate-limit.limits.free-plan.capacity: 1");
        variable(name, "1");
        variable("GUARD_AUTH_PORT", "tcp://10.0.0.1:80");

        assertThat(mistakes()).isEmpty();
    }

    @Test
    void systemPropertiesAreJudgedOnlyWhereTheyWereMeantForGuard() {
        environment
                .getPropertySources()
                .addLast(new MapPropertySource(
                        "systemProperties",
                        Map.of("guard.matrix", "true", "guard.stroe", "true", "GUARD_AUTH_SECRET", "s")));

        assertThat(mistakes())
                .hasSize(2)
                .anyMatch(line -> line.contains("guard.store."))
                .anyMatch(line -> line.contains("guard.auth.secret."));
    }

    @Test
    void aConfigurationServersPropertiesAreCheckedToo() {
        CompositePropertySource remote = new CompositePropertySource("remote");
        remote.addPropertySource(new MapPropertySource("git", Map.of("guard.stroe", "memory")));
        environment.getPropertySources().addLast(remote);

        assertThat(mistakes()).singleElement().asString().contains("guard.stroe (remote)");
    }

    @Test
    void aListIsOneMistake() throws IOException {
        yaml("guard.auth.public-path: [/a, /b]");

        assertThat(mistakes()).hasSize(1);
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

        assertThat(mistakes()).singleElement().asString().contains("guard.stroe");
    }

    @Test
    void aValueThatItsSourceCannotGiveStopsNothing() throws IOException {
        beans.registerBeanDefinition("reader", new RootBeanDefinition(Reader.class));
        yaml("guard.auth.salt: s");
        environment.getPropertySources().addLast(new MapPropertySource("encrypted", Map.of("unused", "x")) {
            @Override
            public Object getProperty(String name) {
                return name.equals("unused") ? Integer.valueOf("cannot decrypt") : super.getProperty(name);
            }
        });

        assertThat(mistakes()).isEmpty();
    }

    @Test
    void everyPropertyInTheMetadataIsKnown() throws IOException {
        PropertyNames known = new PropertyNames(List.of());
        JsonNode metadata = new ObjectMapper()
                .readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json")
                        .toFile());

        assertThat(metadata.path("properties").findValuesAsText("name"))
                .filteredOn(name -> name.startsWith("guard."))
                .isNotEmpty()
                .allMatch(name -> known.has(name) || known.hasGroup(name));
    }

    @Test
    void aMisspeltNameStopsStartUp() {
        new ApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withPropertyValues("guard.gate.cooldwon=1s")
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("The nearest is guard.gate.cooldown"));
    }
}
