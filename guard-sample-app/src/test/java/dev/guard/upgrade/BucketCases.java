package dev.guard.upgrade;

import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import dev.guard.testing.Race;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** The application's limits admit a caller three times a day, and a paying caller 100 times. */
final class BucketCases {
    private BucketCases() {}

    static Afterwards everyKindOfLimitFindsItsBucketAgain(Node old) {
        List<String> routes =
                List.of("named", "unnamed", "stacked", "overridden", "user-and-address", "path", "service", "code");
        String caller = newName();
        String token = old.logIn(caller);
        for (String route : routes) {
            assertThat(calls(2, old.as(caller).bearer(token), route)).containsOnly("ok");
        }

        return current -> assertThat(routes)
                .allSatisfy(route -> assertThat(calls(2, current.as(caller).bearer(token), route))
                        .containsExactly("ok", "rate_limited"));
    }

    static Afterwards aBucketIsReadRefundedAndResetByItsName(Node old) {
        String caller = newName();
        assertThat(List.of(true, false, false))
                .map(right -> outcome(old.as(caller).post("/limits/guess?right=" + right)))
                .containsExactly("ok", "HTTP 401", "HTTP 401");

        return current -> {
            assertThat(guessesLeft(current.as(caller))).isOne();
            ok(current.as(caller).post("/limits/refund?name=guesses"));
            assertThat(guessesLeft(current.as(caller))).isEqualTo(2);
            ok(current.as(caller).post("/limits/reset?name=guesses"));
            assertThat(guessesLeft(current.as(caller))).isEqualTo(3);
        };
    }

    static Afterwards anEmptyBucketRefusesWithTheSameBodyAndHeaders(Node old) {
        String caller = newName();
        calls(3, old.as(caller), "named");
        Response before = old.as(caller).get("/limits/named");

        return current -> {
            Response refusal = current.as(caller).get("/limits/named");
            assertThat(refusal.status()).isEqualTo(429);
            assertThat(refusal.json().path("text").asText()).isEqualTo("慢一点");
            assertThat(refusal.json()).isEqualTo(before.json());
            assertThat(refusal.headers().map().keySet())
                    .containsAll(before.headers().map().keySet());
            assertThat(refusal.header("RateLimit-Policy")).isNotNull().isEqualTo(before.header("RateLimit-Policy"));
        };
    }

    static Afterwards racingCallersGetExactlyWhatWasLeft(Node old) {
        String caller = "paying-" + newName();
        assertThat(calls(30, old.as(caller), "named")).containsOnly("ok");

        return current -> {
            List<String> outcomes = Race.of(10, thread -> calls(10, current.as(caller), "named")).stream()
                    .flatMap(List::stream)
                    .toList();
            assertThat(outcomes).containsOnly("ok", "rate_limited");
            assertThat(Collections.frequency(outcomes, "ok")).isEqualTo(70);
        };
    }

    static List<String> calls(int count, Http caller, String route) {
        return Stream.generate(() -> outcome(caller.get("/limits/" + route)))
                .limit(count)
                .toList();
    }

    private static int guessesLeft(Http caller) {
        return ok(caller.get("/limits/remaining?name=guesses")).json().asInt();
    }
}
