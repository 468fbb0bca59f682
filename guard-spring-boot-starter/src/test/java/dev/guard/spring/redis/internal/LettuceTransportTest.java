package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.session.Tokens;
import java.time.Duration;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LettuceTransportTest {
    @Test
    void theCountOfConnectionsChangesBeforeARestartedServerAnswersAndOnlyThen() {
        try (Topology topology = Topology.standalone();
                Client.Started client = Client.LETTUCE.start(topology)) {
            LettuceTransport transport = (LettuceTransport) client.transport();
            Supplier<Long> countAtAnswer = () -> transport
                    .getEx(new byte[1])
                    .thenApply(value -> transport.connections())
                    .join();
            long first = transport.connections();
            assertThat(countAtAnswer.get()).isEqualTo(first);

            topology.masters().get(0).restart();

            assertThat(countAtAnswer.get()).isNotEqualTo(first);
        }
    }

    @ParameterizedTest
    @CsvSource({"'', true", "rename-command HELLO \"\", false", "rename-command GETEX \"\", false"})
    void aLoginCheckUsesGetExOnlyOnAServerThatHasItAndSpeaksResp3(String configuration, boolean expected) {
        try (Topology topology = Topology.standalone(configuration);
                Client.Started client = Client.LETTUCE.start(topology)) {
            Node node = client.node(Duration.ofSeconds(20));
            Tokens tokens = node.login(7);
            for (int i = 0; i < 5; i++) {
                assertThat(node.check(tokens)).isEqualTo("ok");
            }
            node.sessions().kick("7");

            assertThat(node.check(tokens)).isEqualTo("session_revoked");
            assertThat(node.runner().problem()).isEmpty();
            assertThat(topology.masters().get(0).commands().info("commandstats").contains("cmdstat_getex"))
                    .isEqualTo(expected);
        }
    }
}
