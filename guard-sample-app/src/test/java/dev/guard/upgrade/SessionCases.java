package dev.guard.upgrade;

import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.testing.Http;
import java.util.List;

/** The application allows a user two sessions. */
final class SessionCases {
    private SessionCases() {}

    static Afterwards aSessionOpensWholeAndCanBeEnded(Node old) {
        String user = newName();
        String token = old.logIn(user);
        JsonNode oldMe = ok(old.http().bearer(token).get("/sessions/me")).json();
        JsonNode oldInfo = old.get("/sessions?user=" + user).path(0);
        assertThat(oldInfo.properties()).isNotEmpty();

        return current -> {
            JsonNode listed = current.get("/sessions?user=" + user);
            assertThat(listed).hasSize(1);
            assertThat(listed.path(0).properties()).containsAll(oldInfo.properties());
            Http member = current.http().bearer(token);
            JsonNode me = ok(member.get("/sessions/me")).json();
            assertThat(me.properties()).containsAll(oldMe.properties());
            assertThat(me.path("id").asText()).isEqualTo(user);
            assertThat(me.path("username").asText()).isEqualTo("张三");
            assertThat(me.path("roles")).map(JsonNode::asText).containsExactlyInAnyOrder("buyer", "a:b c");
            assertThat(me.at("/claims/tenant").asText()).isEqualTo("7");
            assertThat(member.get("/sessions/anyone").body()).isEqualTo(user);

            ok(member.post("/sessions/logout"));

            assertThat(check(current, token)).isEqualTo("session_ended");
            assertThat(current.get("/sessions/events?user=" + user))
                    .map(JsonNode::asText)
                    .containsExactly("LOGOUT web");
        };
    }

    static Afterwards aUserWhoseIdIsStoredAsADigestIsTheSameUser(Node old) {
        String user = "%7B%E5%BC%A0%7D" + newName().repeat(3);
        String token = old.logIn(user);

        return current -> {
            assertThat(check(current, token)).isEqualTo("ok");
            current.post("/sessions/ban?user=" + user);
            assertThat(check(current, token)).isEqualTo("account_banned");
        };
    }

    static Afterwards changedRolesApplyAndCanChangeAgain(Node old) {
        String user = newName();
        String token = old.logIn(user);
        old.post("/sessions/roles?roles=admin&user=" + user);

        return current -> {
            Http member = current.http().bearer(token);
            ok(member.get("/sessions/admin"));
            current.post("/sessions/roles?roles=buyer&user=" + user);
            assertThat(outcome(member.get("/sessions/admin"))).isEqualTo("forbidden");
        };
    }

    static Afterwards itIsKnownWhyASessionEnded(Node old) {
        String user = newName();
        String replaced = old.logIn(user);
        String revoked = old.logIn(user);
        String ended = old.logIn(user);
        old.post("/sessions/kick-others?token=" + ended);
        ok(old.http().bearer(ended).post("/sessions/logout"));

        return current -> assertThat(List.of(replaced, revoked, ended))
                .map(token -> check(current, token))
                .containsExactly("session_replaced", "session_revoked", "session_ended");
    }

    static Afterwards storedSessionsCountTowardsTheCap(Node old) {
        String user = newName();
        String first = old.logIn(user);
        String second = old.logIn(user);

        return current -> assertThat(List.of(first, second, current.logIn(user)))
                .map(token -> check(current, token))
                .containsExactly("session_replaced", "ok", "ok");
    }

    static Afterwards aRefreshTokenHasOneSuccessorAndItsLateReuseEndsTheSession(Node old) {
        JsonNode login = old.post("/sessions/login?user=" + newName()).json();
        JsonNode successor = ok(refresh(old, login)).json();

        return current -> {
            assertThat(ok(refresh(current, login)).json().get("refreshToken")).isEqualTo(successor.get("refreshToken"));
            String latest =
                    ok(refresh(current, successor)).json().path("accessToken").asText();
            assertThat(check(current, latest)).isEqualTo("ok");

            assertThat(outcome(refresh(current, login))).isEqualTo("session_revoked");
            assertThat(check(current, latest)).isEqualTo("session_revoked");
        };
    }

    static Afterwards aBanHoldsUntilItIsLifted(Node old) {
        String user = newName();
        String token = old.logIn(user);
        old.post("/sessions/ban?user=" + user);
        String until = old.http().get("/sessions/ban?user=" + user).body();

        return current -> {
            assertThat(check(current, token)).isEqualTo("account_banned");
            assertThat(current.attempt("/sessions/login?user=" + user)).isEqualTo("account_banned");
            assertThat(current.http().get("/sessions/ban?user=" + user).body())
                    .endsWith("Z")
                    .isEqualTo(until);
            current.post("/sessions/unban?user=" + user);
            assertThat(check(current, current.logIn(user))).isEqualTo("ok");
        };
    }

    private static String check(Node node, String token) {
        return outcome(node.http().bearer(token).get("/sessions/me"));
    }

    private static Http.Response refresh(Node node, JsonNode tokens) {
        return node.http()
                .post("/sessions/refresh?token=" + tokens.path("refreshToken").asText());
    }
}
