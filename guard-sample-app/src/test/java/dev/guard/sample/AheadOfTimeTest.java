package dev.guard.sample;

import static dev.guard.sample.Shop.buy;
import static dev.guard.sample.Shop.expect;
import static dev.guard.sample.Shop.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplicationAotProcessor;

/** Processes the sample as Boot's {@code process-aot} does, and runs the generated code on the JVM. */
class AheadOfTimeTest {
    private static final Pattern LOADED_BY_CAFFEINE =
            Pattern.compile("com\\.github\\.benmanes\\.caffeine\\.cache\\.[A-Z]+(?= source)");

    private final Path folder = ServerProcess.scratchFolder();
    private final String classPath = String.join(
            File.pathSeparator,
            System.getProperty("java.class.path"),
            folder.resolve("classes").toString());

    @Test
    void theProcessedShopLogsInLimitsAndSellsOnRedisAndHasItsHints() throws IOException {
        try (RedisServer redis = RedisServer.start()) {
            int port = ServerProcess.freePort();
            List<String> settings = List.of(
                    "--spring.profiles.active=redis",
                    "--spring.data.redis.host=" + redis.host(),
                    "--spring.data.redis.port=" + redis.port(),
                    "--guard.auth.secret=" + Node.SECRET,
                    "--guard.redis.timeout=20s",
                    "--guard.rate-limit.limits.register.period=1d",
                    "--sample.bcrypt-cost=4",
                    "--server.address=127.0.0.1",
                    "--server.port=" + port);
            process(settings);
            compile();

            Http visitor = new Http(port);
            try (ServerProcess shop = ServerProcess.start(
                    folder,
                    java(
                            settings,
                            "-Dspring.aot.enabled=true",
                            "-Xlog:class+load:file=loaded.log",
                            SampleApplication.class.getName()),
                    () -> visitor.get("/api/trains").status() == 200)) {
                assertThat(outcome(buy(visitor, "G1"))).isEqualTo("login_required");
                expect(201, buy(visitor.bearer(Shop.newMember(visitor)), "G1"));

                assertThat(redis.commands().keys("guard:r:register:*")).isNotEmpty();
                assertThat(shop.output()).doesNotContain(" WARN ", " ERROR ");
                String loaded = Files.readString(folder.resolve("loaded.log"));
                assertThat(loaded.lines().filter(line -> line.contains("SampleApplication__")))
                        .as("generated classes that were loaded")
                        .isNotEmpty();
                assertThat(hints("resource-config.json")).contains(".lua", ".sql", "dev.guard.spring.web.refusals");
                String reflected = hints("reflect-config.json");
                assertThat(LOADED_BY_CAFFEINE.matcher(loaded).results().map(name -> name.group()))
                        .isNotEmpty()
                        .allMatch(name -> reflected.contains('"' + name + '"'));
            }
        }
    }

    /** The three folders are for the sources, the resources and the classes. It empties them first. */
    private void process(List<String> settings) {
        ServerProcess.run(
                folder,
                java(
                        settings,
                        SpringApplicationAotProcessor.class.getName(),
                        SampleApplication.class.getName(),
                        "sources",
                        "resources",
                        "classes",
                        "dev.guard",
                        "sample"));
    }

    private void compile() throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-parameters", "-proc:none", "-cp", classPath));
        arguments.addAll(List.of("-d", folder.resolve("classes").toString()));
        try (Stream<Path> files = Files.walk(folder.resolve("sources"))) {
            files.filter(Files::isRegularFile).forEach(file -> arguments.add(file.toString()));
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
    }

    private List<String> java(List<String> settings, String... arguments) {
        return Stream.of(ServerProcess.java("-cp", classPath), List.of(arguments), settings)
                .flatMap(List::stream)
                .toList();
    }

    private String hints(String file) throws IOException {
        return Files.readString(folder.resolve("resources/META-INF/native-image/dev.guard/sample/" + file));
    }
}
