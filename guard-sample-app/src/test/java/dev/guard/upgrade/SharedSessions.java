package dev.guard.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.session.internal.AccountSettings;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.session.internal.SessionPolicy;
import dev.guard.session.internal.StoredSessions;
import dev.guard.session.internal.TokenSettings;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The application allows a user two sessions. */
interface SharedSessions extends TwoReleases {
    @BothWays
    default void aSessionOpensWhole(Http first, Http second) {
        String user = newName();
        String token = logIn(first, user);

        JsonNode me = ok(second.bearer(token).get("/sessions/me")).json();

        assertOnlyGainsMembers(node -> node.bearer(token).get("/sessions/me").json());
        assertThat(me.path("id").asText()).isEqualTo(user);
        assertThat(me.path("username").asText()).isEqualTo("张三");
        assertThat(me.path("roles")).map(JsonNode::asText).containsExactlyInAnyOrder("buyer", "a:b c");
        assertThat(me.at("/claims/tenant").asText()).isEqualTo("7");
        assertThat(second.bearer(token).get("/sessions/anyone").body()).isEqualTo(user);
        assertThat(second.get("/sessions?user=" + user).json()).hasSize(1);
        assertOnlyGainsMembers(node -> node.get("/sessions?user=" + user).json().path(0));
    }

    /** The new node's JSON has every member of the old node's, with the same value. */
    private void assertOnlyGainsMembers(Function<Http, JsonNode> ask) {
        JsonNode old = ask.apply(oldNode());
        assertThat(old.properties()).isNotEmpty();
        assertThat(ask.apply(newNode()).properties()).containsAll(old.properties());
    }

    @BothWays
    default void aUserWhoseIdIsStoredAsADigestIsTheSameUser(Http first, Http second) {
        String user = "%7B%E5%BC%A0%7D" + newName().repeat(3);
        String token = logIn(first, user);
        assertThat(check(second, token)).isEqualTo("ok");

        ok(second.post("/sessions/ban?user=" + user));

        assertThat(check(first, token)).isEqualTo("account_banned");
    }

    @BothWays
    default void newRolesApplyOnTheOtherNode(Http first, Http second) {
        String user = newName();
        Http member = first.bearer(logIn(first, user));
        assertThat(outcome(member.get("/sessions/admin"))).isEqualTo("forbidden");

        ok(second.post("/sessions/roles?roles=admin&user=" + user));

        ok(member.get("/sessions/admin"));
    }

    @BothWays
    default void theOtherNodeKnowsWhyASessionEnded(Http first, Http second) {
        String user = newName();
        String replaced = logIn(first, user);
        String revoked = logIn(first, user);
        String ended = logIn(second, user);
        ok(second.post("/sessions/kick-others?token=" + ended));
        ok(second.bearer(ended).post("/sessions/logout"));

        assertThat(List.of(replaced, revoked, ended))
                .map(token -> check(first, token))
                .containsExactly("session_replaced", "session_revoked", "session_ended");
        assertThat(second.get("/sessions/events?user=" + user).json())
                .map(JsonNode::asText)
                .containsExactlyInAnyOrder("LOGIN web", "REPLACED web", "KICKED web", "LOGOUT web");
    }

    @BothWays
    default void aRefreshTokenHasOneSuccessorAndItsLateReuseEndsTheSession(Http first, Http second) {
        JsonNode login = ok(first.post("/sessions/login?user=" + newName())).json();

        JsonNode successor = ok(refresh(second, login)).json();
        assertThat(ok(refresh(first, login)).json().get("refreshToken")).isEqualTo(successor.get("refreshToken"));
        String latest = ok(refresh(first, successor)).json().path("accessToken").asText();
        assertThat(check(second, latest)).isEqualTo("ok");

        assertThat(outcome(refresh(second, login))).isEqualTo("session_revoked");
        assertThat(check(first, latest)).isEqualTo("session_revoked");
    }

    @BothWays
    default void aBanHoldsUntilTheOtherNodeLiftsIt(Http first, Http second) {
        String user = newName();
        String token = logIn(second, user);

        ok(first.post("/sessions/ban?user=" + user));

        assertThat(check(second, token)).isEqualTo("account_banned");
        assertThat(outcome(second.post("/sessions/login?user=" + user))).isEqualTo("account_banned");
        assertThat(second.get("/sessions/ban?user=" + user).body())
                .endsWith("Z")
                .isEqualTo(first.get("/sessions/ban?user=" + user).body());
        ok(second.post("/sessions/unban?user=" + user));
        assertThat(check(second, logIn(first, user))).isEqualTo("ok");
    }

    @Test
    default void racingLoginsLeaveExactlyTwoSessions() {
        for (int round = 0; round < 3; round++) {
            String user = newName();

            List<String> tokens = Race.of(16, thread -> logIn(node(thread), user));

            List<String> onOld =
                    tokens.stream().map(token -> check(oldNode(), token)).toList();
            assertThat(onOld).containsOnly("ok", "session_replaced");
            assertThat(Collections.frequency(onOld, "ok")).isEqualTo(2);
            assertThat(tokens).map(token -> check(newNode(), token)).isEqualTo(onOld);
        }
    }

    @Test
    default void aServiceTokenLogsNobodyInOnEitherNode() {
        TokenSettings settings =
                new TokenSettings(List.of("a-secret-for-tests-of-at-least-32-bytes"), "shop", "buyers", "", null, 0);
        String user = newName();
        logIn(oldNode(), user);
        String token = new ServiceTokens(settings, Clock.systemUTC()).issue(user);

        for (Http node : List.of(oldNode(), newNode())) {
            assertThat(check(node, token)).isEqualTo("token_invalid");
            assertThat(outcome(node.post("/sessions/refresh?token=" + token))).isEqualTo("token_invalid");
        }
    }

    @Test
    default void aTokenOfAnotherAccountOpensNothingOnEitherNode() {
        String user = newName();
        String sessionId =
                Tokens.of(logIn(oldNode(), user), null, Duration.ZERO).sessionId();
        assertThat(sessionId).hasSize(22);
        TokenSettings.Refresh refresh = new TokenSettings.Refresh(Duration.ofMinutes(15), Duration.ZERO);
        TokenSettings settings =
                new TokenSettings(List.of("a-secret-for-tests-of-at-least-32-bytes"), "shop", "buyers", "", refresh, 0);
        SessionPolicy policy = new SessionPolicy(Duration.ofHours(1), Duration.ZERO, 1, false, false);
        Sessions elsewhere = StoredSessions.of(
                Backend.memory(Clock.systemUTC(), Observer.NONE),
                List.of(
                        new AccountSettings("default", policy, settings),
                        new AccountSettings("staff", policy, settings)),
                event -> {});
        Tokens clerk = elsewhere.forAccount("staff").login(Login.of(user));

        for (Http node : List.of(oldNode(), newNode())) {
            // The same settings do make tokens that the nodes believe, so it is the account that they refuse.
            assertThat(check(node, elsewhere.login(Login.of(user)).accessToken()))
                    .isEqualTo("session_ended");
            assertThat(check(node, clerk.accessToken())).isEqualTo("token_invalid");
            assertThat(outcome(node.post("/sessions/refresh?token=" + clerk.refreshToken())))
                    .isEqualTo("token_invalid");
        }
    }

    private String check(Http node, String token) {
        return outcome(node.bearer(token).get("/sessions/me"));
    }

    private Http.Response refresh(Http node, JsonNode tokens) {
        return node.post(
                "/sessions/refresh?token=" + tokens.path("refreshToken").asText());
    }
}
