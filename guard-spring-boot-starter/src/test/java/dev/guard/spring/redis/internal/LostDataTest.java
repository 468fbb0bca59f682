package dev.guard.spring.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.redis.internal.UnsteadyRedis.Loss;
import dev.guard.spring.redis.internal.UnsteadyRedis.Shape;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Redis loses acknowledged writes, in each shape and through each client. {@link LoginsUnderFaultsTest} adds the races. */
class LostDataTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration HOUR = Duration.ofHours(1);

    /** What is done to a user while Redis does not keep it, and the first answer to the user's token afterwards. */
    private enum Change {
        LOGOUT("session_ended"),
        REPLACING_LOGIN("session_replaced"),
        KICK("session_revoked"),
        BAN("account_banned"),
        BAN_AND_UNBAN("session_revoked"),
        ROLES_AND_DATA("ok"),
        NONE("ok");

        private final String answer;

        Change(String answer) {
            this.answer = answer;
        }

        static Change of(int user) {
            return values()[user % values().length];
        }

        void apply(Sessions sessions, String user, Tokens tokens) {
            switch (this) {
                case LOGOUT -> sessions.logout(GuardUser.of(Login.of(user), tokens.sessionId()));
                case REPLACING_LOGIN -> sessions.login(Login.of(user));
                case KICK -> sessions.kick(user);
                case BAN -> sessions.ban(user, HOUR);
                case BAN_AND_UNBAN -> {
                    sessions.ban(user, HOUR);
                    sessions.unban(user);
                }
                case ROLES_AND_DATA -> {
                    sessions.setRoles(user, List.of("guest"));
                    sessions.setData(user, "plan", "free");
                }
                case NONE -> {}
            }
        }
    }

    static Stream<Arguments> losses() {
        Arguments proxy = Arguments.of(Client.JEDIS, Shape.PROXY, Loss.OLDER_SNAPSHOT); // Only Jedis connects to it.
        Stream<Arguments> all = Arrays.stream(Client.values())
                .flatMap(client -> Stream.of(
                        Arguments.of(client, Shape.ONE_SERVER, Loss.OLDER_SNAPSHOT),
                        Arguments.of(client, Shape.SENTINEL, Loss.PLANNED_FAILOVER_WITH_LAG),
                        Arguments.of(client, Shape.SENTINEL, Loss.KILLED_MASTER_WITH_LAG),
                        Arguments.of(client, Shape.CLUSTER, Loss.OLDER_SNAPSHOT),
                        Arguments.of(client, Shape.CLUSTER, Loss.PLANNED_FAILOVER),
                        Arguments.of(client, Shape.CLUSTER, Loss.PLANNED_FAILOVER_WITH_LAG),
                        Arguments.of(client, Shape.CLUSTER, Loss.KILLED_MASTER_WITH_LAG)));
        return Stream.concat(
                Stream.of(proxy),
                Matrix.allOr(
                        all.toArray(Arguments[]::new),
                        Arguments.of(Client.REDISSON, Shape.ONE_SERVER, Loss.OLDER_SNAPSHOT),
                        Arguments.of(Client.LETTUCE, Shape.CLUSTER, Loss.PLANNED_FAILOVER_WITH_LAG)));
    }

    @ParameterizedTest
    @MethodSource("losses")
    void whatAnIdleNodeChangedHoldsOnAnotherFromItsFirstAnswer(Client client, Shape shape, Loss loss) {
        try (UnsteadyRedis redis = new UnsteadyRedis(shape);
                Client.Started first = client.start(redis.topology());
                Client.Started second = client.start(redis.topology())) {
            Node idle = first.node(TIMEOUT);
            Node busy = second.node(TIMEOUT);
            List<Tokens> tokens = logIn(busy, 140);
            redis.prepare(loss);
            IntStream.range(0, tokens.size()).forEach(user -> change(idle, user, tokens));

            redis.cause(loss);

            assertThatTheChangesHold(busy, tokens);
            // The first answers may still have come from the old master.
            assertThatTheChangesHold(second.node(TIMEOUT), tokens);
        }
    }

    static Stream<Client> clients() {
        return Matrix.allOr(Client.values(), Client.LETTUCE);
    }

    @ParameterizedTest
    @MethodSource("clients")
    void whatANodeChangesDuringAPlannedFailoverHoldsOnTheNewMaster(Client client) {
        try (UnsteadyRedis redis = new UnsteadyRedis(Shape.SENTINEL);
                Client.Started first = client.start(redis.topology())) {
            Node node = first.node(TIMEOUT);
            List<Tokens> tokens = logIn(node, 100);
            redis.prepare(Loss.PLANNED_FAILOVER);

            var failover = CompletableFuture.runAsync(() -> redis.cause(Loss.PLANNED_FAILOVER));
            for (int user = 0; user < tokens.size(); user++) {
                change(node, user, tokens);
                LockSupport.parkNanos(Duration.ofMillis(15).toNanos());
            }
            failover.join();

            try (Client.Started second = client.start(redis.topology())) {
                assertThatTheChangesHold(second.node(TIMEOUT), tokens);
            }
            assertThatTheChangesHold(node, tokens);
        }
    }

    private static List<Tokens> logIn(Node node, int users) {
        return IntStream.range(0, users)
                .mapToObj(user ->
                        node.sessions().login(Login.of(user).roles("admin").data("plan", "paid")))
                .toList();
    }

    private static void change(Node node, int user, List<Tokens> tokens) {
        assertThat(firstAnswer(() -> Change.of(user).apply(node.sessions(), Integer.toString(user), tokens.get(user))))
                .isEqualTo("ok");
    }

    private static void assertThatTheChangesHold(Node node, List<Tokens> tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            int user = i;
            Change change = Change.of(user);
            boolean changed = change == Change.ROLES_AND_DATA;
            String answer = firstAnswer(() -> {
                GuardUser found = node.sessions().authenticate(tokens.get(user).accessToken());
                assertThat(found.roles()).as("roles of %s", user).containsExactly(changed ? "guest" : "admin");
                assertThat(found.data("plan")).as("data of %s", user).isEqualTo(changed ? "free" : "paid");
            });
            assertThat(answer).as("user %s after %s", user, change).isEqualTo(change.answer);
            if (change == Change.BAN || change == Change.BAN_AND_UNBAN) {
                assertThat(firstAnswer(() -> assertThat(node.sessions()
                                        .bannedUntil(Integer.toString(user))
                                        .isPresent())
                                .as("whether %s is banned", user)
                                .isEqualTo(change == Change.BAN)))
                        .isEqualTo("ok");
            }
        }
    }

    /** The first outcome other than 503. */
    private static String firstAnswer(Runnable call) {
        return await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .until(() -> Race.outcome(call), outcome -> !outcome.equals("store_unavailable"));
    }
}
