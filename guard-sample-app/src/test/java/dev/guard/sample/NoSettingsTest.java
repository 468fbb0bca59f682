package dev.guard.sample;

import static dev.guard.sample.Shop.PASSWORD;
import static dev.guard.sample.Shop.buy;
import static dev.guard.sample.Shop.departure;
import static dev.guard.sample.Shop.expect;
import static dev.guard.sample.Shop.logIn;
import static dev.guard.sample.Shop.outcome;
import static dev.guard.sample.Shop.register;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.guard.testing.Http;
import dev.guard.testing.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class NoSettingsTest {
    @Test
    void theShopSellsDemoTrainsAndHasNoAdmin() {
        try (Node node = Node.start()) {
            Http visitor = node.http();
            assertThat(visitor.get("/").body()).contains("Guard Rail");
            assertThat(visitor.get("/assets/main.js").status()).isEqualTo(200);
            assertThat(departure(visitor, "G1").path("remaining").asInt()).isEqualTo(100);
            assertThat(departure(visitor, "G79").path("remaining").asInt()).isEqualTo(40 * 5 / 2);
            assertThat(outcome(buy(visitor, "G1"))).isEqualTo("login_required");

            Http member = visitor.bearer(Shop.newMember(visitor));
            expect(201, buy(member, "G1"));
            expect(404, member.get("/api/load/plain"));

            assertThat(outcome(register(visitor, " Admin", PASSWORD))).isEqualTo("username_taken");
            assertThat(outcome(logIn(visitor, "admin", "admin"))).isEqualTo("bad_credentials");
            assertThat(outcome(logIn(visitor, "admin", ""))).isEqualTo("invalid_request");
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aLoginAndASaleLeaveNoWarningInTheLog(CapturedOutput output) {
        try (Node node = Node.start()) {
            expect(201, buy(node.http().bearer(Shop.newMember(node.http())), "G1"));
            LoggerFactory.getLogger(getClass()).warn("The only warning");
        }

        assertThat(output.getAll().lines())
                .filteredOn(line -> line.contains("WARN") || line.contains("ERROR"))
                .singleElement(STRING)
                .endsWith("The only warning");
    }

    @Test
    void onRedisTheSecretIsNeverRandom() {
        RedisServer redis = RedisServer.shared();

        assertThatThrownBy(() -> Node.start(
                                "spring.profiles.active=redis",
                                "spring.data.redis.host=" + redis.host(),
                                "spring.data.redis.port=" + redis.port())
                        .close())
                .hasMessageContaining("guard.auth.secret");
    }
}
