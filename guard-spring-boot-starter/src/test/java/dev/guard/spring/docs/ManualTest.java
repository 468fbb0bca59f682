package dev.guard.spring.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.session.internal.GuardAuthProperties;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ByteArrayResource;

/** What the READMEs and docs quote or point to exists. */
class ManualTest {
    private static final List<String> SOURCES = Stream.of("guard-core", "guard-spring-boot-starter", "guard-sample-app")
            .map(module -> Page.ROOT.resolve(module).resolve("src"))
            .filter(Files::exists)
            .flatMap(folder -> Page.filesIn(folder, Integer.MAX_VALUE).stream())
            .filter(file -> file.toString().endsWith(".java"))
            .map(file -> bare(Page.read(file)))
            .toList();

    static List<Page> pages() {
        return Page.all();
    }

    /** A snippet may leave code out at a blank line, at a comment line, or before its closing braces. */
    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaSnippetComesFromCompiledCode(Page page) {
        assertThat(page.codeIn("java").stream().flatMap(code -> Arrays.stream(code.split("(?m)^\\s*(//.*)?\\R"))))
                .filteredOn(part -> SOURCES.stream()
                        .noneMatch(source -> source.contains(bare(part).replaceAll("}+$", ""))))
                .as("code in %s that no source file has", page)
                .isEmpty();
    }

    /** Without layout, which the formatter changes, or line comments, which a page may translate. */
    private static String bare(String code) {
        return code.replaceAll("(?m)(^|\\s)//.*", "").replaceAll("\\s+", "");
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyPropertyInASnippetExists(Page page) throws IOException {
        List<String> names = namesIn(page.codeIn("yaml"), new YamlPropertySourceLoader());
        names.addAll(namesIn(page.codeIn("properties"), new PropertiesPropertySourceLoader()));

        assertThat(names)
                .filteredOn(name -> name.startsWith("guard.") && !name.startsWith("guard.refusal.") && !exists(name))
                .as("unknown properties in %s", page)
                .isEmpty();
    }

    private static List<String> namesIn(List<String> snippets, PropertySourceLoader loader) throws IOException {
        List<String> names = new ArrayList<>();
        for (String snippet : snippets) {
            ByteArrayResource text = new ByteArrayResource(snippet.getBytes(StandardCharsets.UTF_8));
            for (PropertySource<?> source : loader.load("snippet", text)) {
                for (String name : ((EnumerablePropertySource<?>) source).getPropertyNames()) {
                    names.add(name.replaceAll("\\[\\d+]$", ""));
                }
            }
        }
        return names;
    }

    private static boolean exists(String name) {
        if (name.startsWith("guard.auth.accounts.")) {
            String setting = name.split("\\.", 5)[4];
            return setting.equals("paths") || exists("guard.auth." + setting);
        }
        if (name.startsWith("guard.auth.rules[")) {
            return Stream.of(GuardAuthProperties.Rule.class.getRecordComponents())
                    .anyMatch(setting -> name.endsWith("]." + setting.getName()));
        }
        return name.startsWith(Property.LIMITS)
                ? ConfigurationTest.limitSettings().contains(name.substring(name.lastIndexOf('.') + 1))
                : Property.all().stream().map(Property::name).anyMatch(name::equals);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyRelativeLinkResolves(Page page) {
        assertThat(page.links().stream().map(URI::create))
                .filteredOn(link -> !link.isAbsolute() && !resolves(link, page))
                .as("broken links in %s", page)
                .isEmpty();
    }

    private static boolean resolves(URI link, Page from) {
        Path target = link.getPath().isEmpty() ? from.file() : from.file().resolveSibling(link.getPath());
        return Files.exists(target)
                && (link.getFragment() == null || new Page(target).anchors().contains(link.getFragment()));
    }
}
