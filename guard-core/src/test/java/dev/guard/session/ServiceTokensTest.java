package dev.guard.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.session.internal.ServiceTokens;
import dev.guard.session.internal.TokenSettings;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceTokensTest {
    private static final String OTHER_SECRET = "another-secret-that-is-long-enough-0123456789";

    private final ManualClock clock = new ManualClock();
    private final ServiceTokens tokens = node("", Setup.SECRET);

    private ServiceTokens node(String realm, String... secrets) {
        return new ServiceTokens(new TokenSettings(List.of(secrets), "", "", realm, null, 0), clock);
    }

    private void assertRefused(String token, String cause) {
        assertThatThrownBy(() -> tokens.verify(token)).hasMessageContainingAll("service_required", cause);
    }

    @Test
    void anyNodeWithTheSecretReadsTheNameAlsoDuringARotation() {
        assertThat(node("", OTHER_SECRET, Setup.SECRET).verify(tokens.issue("订单")))
                .isEqualTo("订单");
        assertThat(tokens.verify(tokens.issue("billing"))).isEqualTo("billing");
    }

    @Test
    void aTokenOfAnotherSecretOrRealmIsRefused() {
        assertRefused(node("", OTHER_SECRET).issue("orders"), "not a service token");
        assertRefused(node("staff", Setup.SECRET).issue("orders"), "not a service token");
        assertRefused(" ", "no Guard-Service header");
    }

    @Test
    void aTokenLastsTwoMinutesAndIsNeverSentWithLessThanNinetySecondsLeft() {
        String first = tokens.issue("orders");
        clock.advance(Duration.ofSeconds(29));
        assertThat(tokens.issue("orders")).isEqualTo(first);
        clock.advance(Duration.ofSeconds(1));
        assertThat(tokens.issue("orders")).isNotEqualTo(first);
        clock.advance(Duration.ofSeconds(89));
        assertThat(tokens.verify(first)).isEqualTo("orders");
        clock.advance(Duration.ofSeconds(1));
        assertRefused(first, "expired");
    }

    @Test
    void neitherKindOfTokenPassesAsTheOther() {
        Setup setup = new Setup();
        setup.refresh = true;
        Sessions sessions = setup.on(Backend.memory(clock, Observer.NONE));
        Tokens user = sessions.login(Login.of("orders").claim("svc", "orders").claim("use", "service"));
        String service = tokens.issue("orders");

        assertRefused(user.accessToken(), "not a service token");
        assertRefused(user.refreshToken(), "not a service token");
        assertThat(Race.outcome(() -> sessions.authenticate(service))).isEqualTo("token_invalid");
        assertThat(Race.outcome(() -> sessions.refresh(service))).isEqualTo("token_invalid");
    }

    /** 0.1.0 takes a token only if its use is access or refresh, and it has a subject and a session. */
    @Test
    void theClaimsAreFixedAndNameNoUser() {
        long now = clock.instant().getEpochSecond();

        assertThat(Jwt.payloadOf(tokens.issue("orders")))
                .hasToString(
                        "{\"use\":\"service\",\"svc\":\"orders\",\"iat\":%d,\"exp\":%d}".formatted(now, now + 120));
        assertRefused(Jwt.signed("{\"use\":\"service\",\"svc\":\"orders\"}"), "not a service token");
    }
}
