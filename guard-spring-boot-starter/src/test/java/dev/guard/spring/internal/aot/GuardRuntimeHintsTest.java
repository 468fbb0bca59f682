package dev.guard.spring.internal.aot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import dev.guard.gate.GateStatus;
import dev.guard.ratelimit.Decision;
import dev.guard.session.GuardUser;
import dev.guard.session.Tokens;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The sample's {@code AheadOfTimeTest} shows that Spring finds these hints, and checks those for Caffeine. */
class GuardRuntimeHintsTest {
    private static final RuntimeHints HINTS = new RuntimeHints();

    @BeforeAll
    static void register() {
        new GuardRuntimeHints().registerHints(HINTS, GuardRuntimeHintsTest.class.getClassLoader());
    }

    @ParameterizedTest
    @ValueSource(strings = {"guard-core", "guard-spring-boot-starter"})
    void everyResourceHasAHint(String module) throws IOException {
        Path root = Path.of("..", module, "src/main/resources");
        try (Stream<Path> files = Files.walk(root)) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(file -> root.relativize(file).toString().replace('\\', '/'))
                            // The other files in META-INF are read by Spring, which has its own hints.
                            .filter(name -> !name.startsWith("META-INF/") || name.contains("guard")))
                    .isNotEmpty()
                    .allMatch(name -> resource().forResource(name).test(HINTS));
        }
    }

    @Test
    void theRefusalMessagesAreABundle() {
        assertThat(resource().forBundle("dev.guard.spring.web.refusals")).accepts(HINTS);
        assertThat(getClass().getResource("/dev/guard/spring/web/refusals.properties"))
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(classes = {Tokens.class, GuardUser.class, GateStatus.class, Decision.class})
    void aValueTypeCanBeWrittenAsJsonAndReadInAKey(Class<?> type) {
        assertThat(reflection()
                        .onType(type)
                        .withMemberCategories(MemberCategory.INVOKE_PUBLIC_METHODS, MemberCategory.DECLARED_FIELDS))
                .accepts(HINTS);
    }

    @Test
    void everyClassThatJjwtsApiNamesHasAHint() throws IOException {
        Pattern name = Pattern.compile("io\\.jsonwebtoken\\.impl\\.[\\w.$]+");
        List<String> named = new ArrayList<>();
        for (Resource file :
                new PathMatchingResourcePatternResolver().getResources("classpath*:io/jsonwebtoken/**/*.class")) {
            if (file.getURI().toString().contains("jjwt-api")) {
                name.matcher(file.getContentAsString(StandardCharsets.ISO_8859_1))
                        .results()
                        .forEach(found -> named.add(found.group()));
            }
        }

        assertThat(named)
                .isNotEmpty()
                .allMatch(each -> reflection().onType(TypeReference.of(each)).test(HINTS));
    }
}
