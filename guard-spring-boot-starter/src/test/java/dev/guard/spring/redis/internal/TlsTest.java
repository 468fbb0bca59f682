package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Script;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Redis on a TLS port, with a self-signed certificate that an SSL bundle of Boot's trusts. */
class TlsTest {
    private static final Script COUNT = Script.load(TlsTest.class, "count.lua");
    private static final Path FOLDER = ServerProcess.scratchFolder();
    private static final Path CERTIFICATE = FOLDER.resolve("certificate.pem");
    private static final int PORT = ServerProcess.freePort();

    @AutoClose
    private static RedisServer redis;

    @BeforeAll
    static void startRedis() throws IOException, GeneralSecurityException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        ServerProcess.run(
                FOLDER,
                List.of(
                        keytool,
                        "-genkeypair",
                        "-alias",
                        "redis",
                        "-keyalg",
                        "RSA",
                        "-dname",
                        "CN=redis",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        "redis.p12",
                        "-storepass",
                        "password"));
        char[] password = "password".toCharArray();
        KeyStore store = KeyStore.getInstance(FOLDER.resolve("redis.p12").toFile(), password);
        Path key = FOLDER.resolve("key.pem");
        writePem(key, "PRIVATE KEY", store.getKey("redis", password).getEncoded());
        writePem(CERTIFICATE, "CERTIFICATE", store.getCertificate("redis").getEncoded());
        redis = RedisServer.start(
                "tls-port " + PORT, "tls-cert-file " + CERTIFICATE, "tls-key-file " + key, "tls-auth-clients no");
    }

    private static void writePem(Path file, String label, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(content);
        Files.writeString(file, "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n");
    }

    @ParameterizedTest
    @CsvSource({"lettuce, bundle=redis, ok", "jedis, bundle=redis, ok", "lettuce, enabled=true, store_unavailable"})
    void guardUsesTheApplicationsTlsAndRefusesACertificateThatItDoesNotTrust(
            String client, String ssl, String outcome) {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SslAutoConfiguration.class,
                        RedisAutoConfiguration.class,
                        SetupAutoConfiguration.class,
                        GuardStoreAutoConfiguration.class))
                .withPropertyValues(
                        "guard.redis.timeout=20s",
                        "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + CERTIFICATE,
                        "spring.data.redis.client-type=" + client,
                        "spring.data.redis.host=" + redis.host(),
                        "spring.data.redis.port=" + PORT,
                        "spring.data.redis.ssl." + ssl)
                .run(context -> {
                    var runner = context.getBean(Backend.class).redis().orElseThrow();

                    assertThat(Race.outcome(() -> runner.run(COUNT, List.of("guard:n"), List.of())))
                            .isEqualTo(outcome);
                });
    }
}
