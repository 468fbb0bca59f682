package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.ratelimit.Limit;
import dev.guard.session.Tokens;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Redis is at {@code maxmemory}, with {@code noeviction}. */
class FullRedisTest {
    @AutoClose
    private final Topology topology = Topology.standalone();

    @AutoClose
    private final Client.Started started = Client.LETTUCE.start(topology);

    private final RedisServer redis = topology.masters().get(0);
    private final Node node = started.node(Duration.ofSeconds(20));
    private final List<Tokens> users =
            IntStream.range(0, 4).mapToObj(node::login).toList();

    @BeforeEach
    void fill() {
        redis.commands().configSet("maxmemory", "1");
    }

    @Test
    void checksPassAndSessionsCanBeEndedButNothingNewIsStored() {
        Limit one = Limit.of(1, 1, Duration.ofDays(1));
        assertThat(Race.of(8, user -> Race.outcome(() -> node.login("new" + user))))
                .containsOnly("store_unavailable");
        assertThat(List.of(node.take("a", one), node.take("a", one))).containsExactly("ok", "rate_limited");
        await().untilAsserted(
                        () -> assertThat(node.runner().problem().orElse("")).contains("maxmemory"));
        assertThat(redis.commands().keys("*"))
                .filteredOn(key -> !key.startsWith("guard:sj:")) // the journal's polls
                .as("each user's record and shard of the index")
                .hasSize(2 * users.size());

        node.sessions().logout(node.sessions().authenticate(users.get(0).accessToken()));
        node.sessions().kick("1");
        node.sessions().ban("2", Duration.ofHours(1));

        assertThat(users).map(node::check).containsExactly("session_ended", "session_revoked", "account_banned", "ok");
        assertThat(node.sessions().list("3")).hasSize(1);

        redis.commands().configSet("maxmemory", "0");
        assertThat(node.check(node.login("new"))).isEqualTo("ok");
        await().until(() -> node.runner().problem().isEmpty());
    }

    @Test
    void aNodeThatStartsNowChecksSessionsToo() {
        Node late = started.node(Duration.ofSeconds(20));

        assertThat(late.check(users.get(0))).isEqualTo("ok");
        assertThat(late.runner().setupProblems()).isEmpty();
    }

    @Test
    void aDemotedMasterStillPassesNoCheck() {
        redis.commands().replicaof(redis.host(), ServerProcess.freePort());

        assertThat(node.check(users.get(0))).isEqualTo("store_unavailable");
    }
}
