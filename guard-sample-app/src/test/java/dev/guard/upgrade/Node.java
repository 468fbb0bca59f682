package dev.guard.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import dev.guard.testing.ServerProcess;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;

/** The application in a process of its own, with the calls that many cases make. */
record Node(Http http, JdbcTemplate sql, ServerProcess process) {
    static Node start(Application application, JdbcTemplate sql, List<String> settings) {
        int port = ServerProcess.freePort();
        List<String> command = new ArrayList<>(application.command());
        command.addAll(List.of("--server.address=127.0.0.1", "--server.port=" + port));
        settings.forEach(setting -> command.add("--" + setting));
        Http http = new Http(port);
        ServerProcess process = ServerProcess.start(
                ServerProcess.scratchFolder(), command, () -> http.get("/jars").status() == 200);
        assertThat(http.get("/jars").json())
                .map(location -> Path.of(URI.create(location.asText())))
                .containsExactlyInAnyOrderElementsOf(application.jars());
        return new Node(http, sql, process);
    }

    /** A user, caller or gate that no other case has. */
    static String newName() {
        return UUID.randomUUID().toString();
    }

    static Response ok(Response response) {
        assertThat(response.status()).as(response.body()).isEqualTo(200);
        return response;
    }

    /** {@code "ok"}, or the refusal's code, or the status of a failure that has none. */
    static String outcome(Response response) {
        return response.status() == 200 ? "ok" : response.json().path("code").asText("HTTP " + response.status());
    }

    /** A request that must succeed. */
    Response post(String path) {
        return ok(http.post(path));
    }

    JsonNode get(String path) {
        return ok(http.get(path)).json();
    }

    /** The {@link #outcome} of a POST. */
    String attempt(String path) {
        return outcome(http.post(path));
    }

    /** The answer to a POST that returns true or false. */
    boolean does(String path) {
        return post(path).json().booleanValue();
    }

    /** Sends a POST that gets no answer, because the node is killed first. */
    void postAndHang(String path) {
        Thread caller = new Thread(() -> http.post(path));
        caller.setUncaughtExceptionHandler((thread, lostConnection) -> {});
        caller.setDaemon(true);
        caller.start();
    }

    Http as(String caller) {
        return http.header("X-Caller", caller);
    }

    /** Returns the access token. */
    String logIn(String user) {
        return post("/sessions/login?user=" + user).json().path("accessToken").asText();
    }

    /** Opens a new gate, and returns its key. */
    String open(String settings) {
        String gate = newName();
        post("/gates/" + gate + "/open?" + settings);
        return gate;
    }

    Response acquire(String gate, String member) {
        return http.post("/gates/" + gate + "/acquire?member=" + member);
    }

    /** Returns the permit's id. */
    String buy(String gate, String member) {
        return post("/gates/" + gate + "/confirm?permit="
                        + ok(acquire(gate, member)).body())
                .body();
    }

    JsonNode books(String gate) {
        return get("/gates/" + gate);
    }

    int remaining(String gate) {
        JsonNode books = books(gate);
        assertThat(books.path("balanced").asBoolean()).as("%s balance", books).isTrue();
        return books.path("remaining").asInt();
    }
}
