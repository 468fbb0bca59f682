package dev.guard.upgrade;

import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.Http;
import java.util.List;
import java.util.stream.Stream;

/** Limits on failures, whose keys depend on the application's realm. */
final class FailureCases {
    private FailureCases() {}

    static Afterwards aLockHoldsUntilItIsReset(Node old) {
        String caller = newName();
        assertThat(outcome(old.as(caller).post("/limits/password?right=false"))).isEqualTo("HTTP 401");

        return current -> {
            Http locked = current.as(caller);
            assertThat(ok(locked.get("/limits/locked-minutes")).json().asInt()).isBetween(50, 59);
            assertThat(outcome(locked.post("/limits/password?right=true"))).isEqualTo("rate_limited");
            ok(locked.post("/limits/reset?name=password"));
            ok(locked.post("/limits/password?right=true"));
        };
    }

    static Afterwards earlierFailuresCountTowardsTheLock(Node old) {
        String caller = newName();
        assertThat(tries(old.as(caller), false, false)).containsOnly("HTTP 401");

        return current ->
                assertThat(tries(current.as(caller), false, true)).containsExactly("HTTP 401", "rate_limited");
    }

    static Afterwards aSuccessClearsEarlierFailuresForGood(Node old) {
        String caller = newName();
        assertThat(tries(old.as(caller), false, false)).containsOnly("HTTP 401");

        return current -> assertThat(tries(current.as(caller), true, false, false, true))
                .containsExactly("ok", "HTTP 401", "HTTP 401", "ok");
    }

    private static List<String> tries(Http caller, Boolean... areRight) {
        return Stream.of(areRight)
                .map(right -> outcome(caller.post("/limits/three-tries?right=" + right)))
                .toList();
    }
}
