package dev.guard.upgrade;

import static dev.guard.upgrade.BucketCases.calls;
import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.testing.Http;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Calendar quotas, and the leases that refuse a duplicate. */
final class LockCases {
    private LockCases() {}

    static Afterwards aCalendarQuotaGoesOnCounting(Node old) {
        String caller = newName();
        assertThat(calls(2, old.as(caller), "daily")).containsOnly("ok");

        return current -> assertThat(calls(2, current.as(caller), "daily")).containsExactly("ok", "rate_limited");
    }

    static Afterwards aCallThatSucceededIsStillADuplicate(Node old) {
        String token = old.logIn(newName());
        Map<String, Object> form = Map.of("order", newName(), "amount", 7.5, "items", List.of("茶", "rice"));
        String keyed = "/limits/keyed-form?hangs=false&order=" + newName();
        old.post(keyed);

        return current -> {
            // With no key, 0.2.0 stored a digest of the bound objects, which the bytes of a request cannot match.
            for (Http caller : List.of(current.http(), current.http().bearer(token))) {
                ok(caller.post("/limits/form", form));
                assertThat(outcome(caller.post("/limits/form", form))).isEqualTo("duplicate_request");
            }
            assertThat(current.attempt(keyed)).isEqualTo("duplicate_request");
            ok(current.http().bearer(current.logIn(newName())).post("/limits/form", form));
        };
    }

    static Afterwards theLeaseOfACallThatDiedWithItsNodeEnds(Node old) {
        String order = newName();
        String repeat = "/limits/keyed-form?hangs=false&order=" + order;
        old.postAndHang("/limits/keyed-form?hangs=true&order=" + order);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> old.get("/limits/hanging?order=" + order).asBoolean());
        assertThat(old.attempt(repeat)).isEqualTo("duplicate_request");

        return current -> await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> current.post(repeat));
    }
}
