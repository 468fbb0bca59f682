package dev.guard.upgrade;

import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.testing.Http;
import java.util.List;

/** The application has the account "staff" beside the default one. */
final class AccountCases {
    private AccountCases() {}

    static Afterwards twoAccountsShareNoTokenBanOrBucket(Node old) {
        String user = newName();
        String banned = newName();
        JsonNode clerk = logIn(old, "staff", user);
        JsonNode buyer = logIn(old, "default", user);
        ok(with(old, clerk).get("/staff/once"));
        old.post("/accounts/staff/ban?user=" + banned);

        return current -> {
            assertThat(outcome(with(current, clerk).get("/buyer/data"))).isEqualTo("token_invalid");
            assertThat(outcome(with(current, buyer).get("/staff/data"))).isEqualTo("token_invalid");
            assertThat(outcome(with(current, clerk).get("/staff/once"))).isEqualTo("rate_limited");
            ok(with(current, buyer).get("/buyer/once"));
            assertThat(current.attempt("/accounts/staff/login?user=" + banned)).isEqualTo("account_banned");
            logIn(current, "default", banned);
        };
    }

    static Afterwards sessionDataOpensWholeAndOutlastsARefreshAndAChange(Node old) {
        String user = newName();
        JsonNode login = logIn(old, "staff", user);
        old.post("/accounts/staff/floor?floor=4&user=" + user);
        JsonNode stored = ok(with(old, login).get("/staff/data")).json();

        return current -> {
            assertThat(ok(with(current, login).get("/staff/data")).json()).isEqualTo(stored);
            assertThat(stored.at("/data/floor").asText()).isEqualTo("4");

            JsonNode refreshed = current.post("/accounts/staff/refresh?token="
                            + login.path("refreshToken").asText())
                    .json();
            current.post("/accounts/staff/floor?floor=5&user=" + user);

            assertThat(ok(with(current, refreshed).get("/staff/data")).json().path("data"))
                    .map(JsonNode::asText)
                    .containsExactlyInAnyOrder("李 四:", "5");
        };
    }

    static Afterwards whoWasOnlineIsListedUntilKicked(Node old) {
        String prefix = newName();
        String online = "/online?prefix=" + prefix;
        for (int user = 0; user < 12; user++) {
            logIn(old, user < 8 ? "staff" : "default", prefix + "-" + user);
        }
        old.post("/accounts/staff/kick?user=" + prefix + "-0");
        List<JsonNode> listed = List.of(old.get("/accounts/staff" + online), old.get("/accounts/default" + online));

        return current -> {
            assertThat(current.get("/accounts/staff" + online)).hasSize(7).isEqualTo(listed.get(0));
            assertThat(current.get("/accounts/default" + online)).hasSize(4).isEqualTo(listed.get(1));
            current.post("/accounts/staff/kick?user=" + prefix + "-1");
            assertThat(current.get("/accounts/staff" + online)).hasSize(6);
        };
    }

    private static JsonNode logIn(Node node, String account, String user) {
        return node.post("/accounts/" + account + "/login?user=" + user).json();
    }

    private static Http with(Node node, JsonNode tokens) {
        return node.http().bearer(tokens.path("accessToken").asText());
    }
}
