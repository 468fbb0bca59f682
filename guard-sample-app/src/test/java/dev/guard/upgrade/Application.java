package dev.guard.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.ServerProcess;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The application in {@code src/upgrade}, compiled against some jars of Guard's. */
record Application(List<Path> jars, List<Path> parts, Path classes) {
    private static final Path SOURCES = Path.of("src/upgrade").toAbsolutePath();
    /** Boot, the drivers and Guard's own dependencies. Every node gets the same, so only Guard's jars differ. */
    private static final List<Path> LIBRARIES = onTheClassPath("(?!guard-).*\\.jar");

    /** With the parts that the releases up to {@code features} added, on the jars that {@code .ci/upgrade} built. */
    static Application released(String version, String features) {
        Path folder = Path.of(System.getProperty("guard.release." + version, "run this test with .ci/upgrade"));
        return compile(
                List.of(folder.resolve("guard-core.jar"), folder.resolve("guard-spring-boot-starter.jar")),
                filesIn(SOURCES).stream()
                        .filter(part -> part.compareTo(SOURCES.resolve(features)) <= 0)
                        .toList());
    }

    /** With all its parts, on the working tree's jars. */
    static Application current() {
        return compile(onTheClassPath("guard-(core|spring-boot-starter)-.*(?<!-tests)\\.jar"), filesIn(SOURCES));
    }

    private static Application compile(List<Path> jars, List<Path> parts) {
        Application application = new Application(jars, parts, ServerProcess.scratchFolder());
        List<String> arguments = new ArrayList<>(List.of("-parameters", "-proc:none", "-encoding", "UTF-8"));
        arguments.addAll(List.of("-d", application.classes.toString(), "-cp", application.classPath()));
        parts.forEach(part -> filesIn(part.resolve("example")).forEach(file -> arguments.add(file.toString())));
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
        return application;
    }

    List<String> command() {
        String settings = parts.stream()
                .map(part -> part.resolve("application.yml").toUri().toString())
                .collect(Collectors.joining(","));
        return ServerProcess.java("-cp", classPath(), "example.Application", "--spring.config.location=" + settings);
    }

    private String classPath() {
        return Stream.of(List.of(classes), jars, LIBRARIES)
                .flatMap(List::stream)
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static List<Path> onTheClassPath(String namePattern) {
        return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(entry -> entry.getFileName().toString().matches(namePattern))
                .toList();
    }

    private static List<Path> filesIn(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
