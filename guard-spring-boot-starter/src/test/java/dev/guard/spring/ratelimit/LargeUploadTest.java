package dev.guard.spring.ratelimit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.ServerProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.web.servlet.MultipartAutoConfiguration;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import reactor.core.publisher.Mono;

/** An upload that is larger than the heap, to a JVM that serves Spring MVC on one port and WebFlux on another. */
class LargeUploadTest {
    private static final int MEGABYTE = 1 << 20;

    @RestController
    static class ServletUploads {
        @RejectDuplicates(within = "1h")
        @PostMapping("/uploads")
        long upload(@RequestPart MultipartFile file) throws IOException {
            try (var content = file.getInputStream()) {
                return content.transferTo(OutputStream.nullOutputStream());
            }
        }
    }

    @RestController
    static class ReactiveUploads {
        @RejectDuplicates(within = "1h")
        @PostMapping("/uploads")
        Mono<Long> upload(@RequestPart FilePart file) {
            return file.content().map(DataBuffer::readableByteCount).reduce(0L, Long::sum);
        }
    }

    public static void main(String[] ports) {
        WebApp.of(ServletUploads.class)
                .withAutoConfiguration(MultipartAutoConfiguration.class)
                .with(
                        "server.port=" + ports[0],
                        "spring.servlet.multipart.max-file-size=2GB",
                        "spring.servlet.multipart.max-request-size=2GB")
                .start();
        WebApp.of(ReactiveUploads.class)
                .onWebFlux()
                .with("server.port=" + ports[1])
                .start();
    }

    @Test
    void anUploadThatExceedsTheHeapPassesOnce() throws IOException {
        upload(52, 48, List.of(1));
    }

    @Test
    @Tag("matrix")
    void aGigabytePassesOnceOnAHeapOf256Megabytes() throws IOException {
        upload(1024, 256, List.of(1, 2));
    }

    /** Sends each stack one upload for each last byte, and then the first again. */
    private static void upload(int megabytes, int heap, List<Integer> lastBytes) throws IOException {
        List<Integer> ports = List.of(ServerProcess.freePort(), ServerProcess.freePort());
        Path folder = ServerProcess.scratchFolder();
        List<String> command = ServerProcess.java(
                "-Xms" + heap + "m",
                "-Xmx" + heap + "m",
                "-XX:+ExitOnOutOfMemoryError",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                LargeUploadTest.class.getName(),
                ports.get(0).toString(),
                ports.get(1).toString());
        try (ServerProcess server = ServerProcess.start(
                folder, command, () -> new Http(ports.get(1)).get("/uploads").status() == 405)) {
            String whole = String.valueOf((long) megabytes * MEGABYTE);
            for (int port : ports) {
                for (int lastByte : lastBytes) {
                    assertThat(send(port, megabytes, lastByte))
                            .as(server::output)
                            .isEqualTo(whole);
                }
                assertThat(send(port, megabytes, 1)).as(server::output).isEqualTo("HTTP 409");
            }
        }
    }

    private static String send(int port, int megabytes, int lastByte) throws IOException {
        HttpURLConnection request = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + "/uploads").toURL().openConnection();
        request.setDoOutput(true);
        request.setReadTimeout(300_000);
        request.setChunkedStreamingMode(MEGABYTE);
        request.setRequestProperty("Content-Type", "multipart/form-data; boundary=end-of-the-part");
        byte[] block = new byte[MEGABYTE];
        new Random(1).nextBytes(block);
        try (OutputStream body = request.getOutputStream()) {
            body.write("--end-of-the-part\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.bin\"\r\n\r\n"
                    .getBytes(UTF_8));
            for (int left = megabytes; left > 0; left--) {
                block[MEGABYTE - 1] = (byte) (left == 1 ? lastByte : 0);
                body.write(block);
            }
            body.write("\r\n--end-of-the-part--\r\n".getBytes(UTF_8));
            body.close();
            return request.getResponseCode() == 200
                    ? new String(request.getInputStream().readAllBytes(), UTF_8)
                    : "HTTP " + request.getResponseCode();
        } finally {
            request.disconnect();
        }
    }
}
